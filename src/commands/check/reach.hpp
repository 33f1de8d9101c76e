#pragma once

#include <set>

#include "inputs/rootfs/system.hpp"

namespace gfxstack::check {

// The files that a container gets to without anyone typing their path. They count for the verdict wherever they lie,
// in a build tree or among tests too.
class Reach {
 public:
  // The system must outlive this object.
  explicit Reach(const rootfs::System& system);

  // Returns whether the entry point or the command names the file, directly or in a shell script that it runs.
  bool is_started(const inventory::Node& file) const { return system_.startup.files.contains(file.stored); }
  // Returns whether the file is started, or is found through PATH, the library path or Python's path.
  bool has(const inventory::Node& file) const;

 private:
  const rootfs::System& system_;
  std::set<const inventory::Stored*> found_;
};

}  // namespace gfxstack::check
