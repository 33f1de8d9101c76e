#pragma once

// Makes the self-test's program with this host's hipcc or nvcc.

#include <optional>
#include <string>
#include <vector>

#include "base/util/file.hpp"

namespace gfxstack::selftest {

class Compilation {
 public:
  // With no compiler named, one is looked for. With no targets, hipcc builds for this host's GPUs.
  Compilation(const std::optional<std::string>& compiler, std::vector<std::string> targets);

  const util::Path& compiler() const { return compiler_; }
  // Differs whenever the program would, so that unlike nodes can share a cache.
  std::string key() const;
  // The program appears whole or not at all.
  void build(const util::Path& program) const;

 private:
  util::Path compiler_;
  std::vector<std::string> flags_;
  bool compiler_picks_targets_ = false;
};

}  // namespace gfxstack::selftest
