#pragma once

// An artifact's GPU code, grouped as the report shows it. Nothing here depends on the GPUs asked about.

#include <deque>
#include <string>
#include <vector>

#include "catalogue/libraries.hpp"
#include "check/hip_runtime.hpp"

namespace gfxstack::check {

// A file that has GPU code, or may have but cannot be read.
struct CodeFile {
  const inventory::Node* node = nullptr;
  std::string path;                                      // as shown
  const std::vector<binary::Bundle>* bundles = nullptr;  // its own, or those that it finds in kpack archives
  HipRuntime runtime;

  const std::string& damage() const { return node->facts().damage; }
  bool uses_kpack() const { return node->facts().binary.gpu_code.kpack.has_value(); }
};

// Files of which one is enough for a GPU. Most are alone.
using Alternatives = std::vector<const CodeFile*>;

// One line of the matrix: a known library, a package, a file, or a folder of many.
struct Row {
  std::string name;
  std::string version;
  const catalogue::Library* library = nullptr;
  const inventory::Package* package = nullptr;
  std::string exemption;  // why it does not count, if so
  std::vector<Alternatives> pieces;

  bool counts() const { return exemption.empty(); }
  std::string title() const { return version.empty() ? name : name + " " + version; }
  std::vector<const CodeFile*> files() const;
};

// The union of the files' target ids, sorted.
std::vector<std::string> targets_of(const std::vector<const CodeFile*>& files);

class CodeMap {
 public:
  CodeMap(const inventory::Inventory& inventory, const catalogue::Libraries& libraries,
          const catalogue::HipHistory& history, const std::map<std::string, std::string>& environment);

  const std::deque<CodeFile>& files() const { return files_; }
  const std::vector<Row>& rows() const { return rows_; }
  const std::vector<HipRuntime>& runtimes() const { return runtimes_; }

 private:
  std::vector<HipRuntime> runtimes_;
  std::deque<std::vector<binary::Bundle>> gathered_;
  std::deque<CodeFile> files_;
  std::vector<Row> rows_;
};

}  // namespace gfxstack::check
