#pragma once

// An artifact's GPU code, grouped as the report shows it. Nothing here depends on which GPUs are asked about.

#include <deque>
#include <string>
#include <vector>

#include "commands/check/kernel_data.hpp"
#include "commands/check/knowledge.hpp"
#include "commands/check/kpack_search.hpp"

namespace gfxstack::check {

// A file that has GPU code, or may have but cannot be read.
struct CodeFile {
  const inventory::Node* node = nullptr;
  std::string path;                                      // as shown
  const std::vector<binary::Bundle>* bundles = nullptr;  // its own, or those that it finds in kpack archives
  HipRuntime runtime;
  std::vector<KpackVariant> variants;  // the archives that it would try for one target each

  const std::string& damage() const { return node->facts().damage; }
  bool is_embedded() const { return bundles == &node->facts().binary.gpu_code.embedded; }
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
  Role role;
  bool compiles_at_run_time = false;
  std::vector<Alternatives> pieces;
  std::vector<DataPlace> data;  // one for each copy of the library that keeps kernels in other files
  const rootfs::Environment* wrong_torch = nullptr;  // if the row is a torch that is not for ROCm
  std::vector<std::string> only_for;  // the processors of a component that was built for fewer than the image

  bool counts() const { return role.need != Need::never; }
  // Returns its role on one GPU. Some libraries have a fallback only on some.
  Role role_on(const std::string& processor) const;
  std::string title() const { return version.empty() ? name : name + " " + version; }
  std::vector<const CodeFile*> files() const;
  // Those of its code or, if it has none, those that its kernel files name.
  std::vector<std::string> targets() const;
};

// The union of the files' target ids, sorted.
std::vector<std::string> targets_of(const std::vector<const CodeFile*>& files);

class CodeMap {
 public:
  CodeMap(const rootfs::System& system, const GpuStack& stack, const Knowledge& knowledge, bool gpus_were_asked);

  const std::deque<CodeFile>& files() const { return files_; }
  const std::vector<Row>& rows() const { return rows_; }
  const std::vector<HipRuntime>& runtimes() const { return runtimes_; }
  // Returns a file of each package, or program, that compiles its kernels as it runs and is no known library.
  const std::vector<const inventory::Node*>& compilers() const { return compilers_; }
  // Whether the artifact is meant for AMD GPUs: some were asked about, or it has ROCm.
  bool is_for_rocm() const { return is_for_rocm_; }

 private:
  void add_wrong_torches(const rootfs::System& system);

  std::vector<HipRuntime> runtimes_;
  bool is_for_rocm_;
  std::deque<std::vector<binary::Bundle>> gathered_;
  std::deque<CodeFile> files_;
  std::vector<Row> rows_;
  std::vector<const inventory::Node*> compilers_;
};

}  // namespace gfxstack::check
