#pragma once

// uv takes a name from the first index that has it, and cannot tie a package that is only an indirect dependency to
// one index. So it is first given a small index on disk: the pages of torch's family, which link to the ROCm index's
// files, and an entry for each package that is provided otherwise. No other name is ever asked of the ROCm index.

#include <map>
#include <string>
#include <vector>

#include "commands/lock/access.hpp"
#include "commands/lock/base_facts.hpp"
#include "domain/catalogue/python_stacks.hpp"
#include "domain/gpu/table.hpp"
#include "domain/python/torch_family.hpp"

namespace gfxstack::lock {

struct Link {
  std::string file;    // its name
  std::string anchor;  // the element, as written
};

// The links of an index's page (PEP 503).
std::vector<Link> links_in(std::string_view html);

class FamilyIndex {
 public:
  // Reads the family's pages. A flat listing of files will do too.
  void fetch(const std::string& url, const python::TorchFamily& family, const catalogue::PythonStacks& stacks,
             const std::vector<gpu::Gpu>& gpus, Access& access);

  bool has(const std::string& name) const { return pages_.contains(name); }
  bool has_device_wheels() const;  // for any GPU
  // Returns the device wheels that the index lists for other GPUs. Their pages, some hundred, are not read.
  const std::vector<std::string>& of_other_gpus() const { return of_other_gpus_; }

  // Drops the files of a project whose version does not name `build`: "rocm", "rocm7.14".
  void keep_build(const std::string& name, const std::string& build);
  bool has_build(const std::string& name, const std::string& build) const;

  // Writes the index into a new folder. What is provided takes the place of a page.
  void write(const util::Path& folder, const std::vector<Provided>& provided) const;

 private:
  struct Page {
    std::string base;
    std::vector<Link> links;
  };

  std::map<std::string, Page> pages_;
  std::vector<std::string> of_other_gpus_;
};

}  // namespace gfxstack::lock
