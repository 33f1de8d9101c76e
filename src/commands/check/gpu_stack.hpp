#pragma once

// The processes in which the artifact's GPU software would run, as the loader would build them.

#include <set>
#include <vector>

#include "commands/check/reach.hpp"
#include "domain/catalogue/loading.hpp"
#include "inputs/rootfs/system.hpp"

namespace gfxstack::check {

// One program, or one library opened on top of what its Python process has loaded already.
struct Run {
  const inventory::Node* root = nullptr;
  const rootfs::Environment* environment = nullptr;
  rootfs::Process process;
  std::size_t first = 0;  // earlier objects are judged with another run
  bool optional = false;  // a plug-in or a side tool: the workload does not depend on it
};

class GpuStack {
 public:
  GpuStack(const rootfs::System& system, const catalogue::Loading& loading);

  const std::vector<Run>& runs() const { return runs_; }
  // Whether it is a further copy or build of a library, which nothing would load.
  bool is_passed_over(const inventory::Node& file) const { return passed_over_.contains(&file); }
  const Reach& reach() const { return reach_; }
  // The first run that loads the file, or null.
  const Run* run_of(const inventory::Node& file) const;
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
