#pragma once

// The processes in which the artifact's GPU software would run, as the loader would build them.

#include <set>
#include <vector>

#include "commands/check/knowledge.hpp"
#include "commands/check/reach.hpp"
#include "commands/check/role.hpp"
#include "inputs/rootfs/system.hpp"

namespace gfxstack::check {

// One program, or one library opened on top of what its Python process has loaded already.
struct Run {
  const inventory::Node* root = nullptr;
  const rootfs::Environment* environment = nullptr;
  rootfs::Process process;
  std::size_t first = 0;  // earlier objects are judged with another run
  Role role;
};

// Returns whether the file is dynamically linked and is started, as opposed to loaded.
bool is_program(const inventory::Node& file);

// Returns whether the file, which must be dynamically linked, has GPU code, is ROCm's or needs ROCm.
bool uses_rocm(const inventory::Node& file, const catalogue::Loading& loading);

class GpuStack {
 public:
  GpuStack(const rootfs::System& system, const Knowledge& knowledge);

  const std::vector<Run>& runs() const { return runs_; }
  // Whether it is a further copy or build of a library, which nothing would load.
  bool is_passed_over(const inventory::Node& file) const { return passed_over_.contains(&file); }
  const Reach& reach() const { return reach_; }
  // The first run that loads the file, or null.
  const Run* run_of(const inventory::Node& file) const;
  // Returns the file under the name by which it is loaded. A file with hard links looks for its kernels from there.
  const inventory::Node& as_loaded(const inventory::Node& file) const;
  // What `import torch` loads; null if torch is not for ROCm or has no libraries.
  const Run* run_of_torch(const rootfs::Environment& environment) const;

 private:
  class Builder;

  Reach reach_;
  std::vector<Run> runs_;
  std::map<const inventory::Stored*, std::size_t> run_by_file_;
  std::map<const rootfs::Environment*, std::size_t> run_by_torch_;
  std::set<const inventory::Node*> passed_over_;
};

}  // namespace gfxstack::check
