#pragma once

#include <functional>
#include <string>

#include "base/util/source.hpp"

namespace gfxstack::slim {

// The sums of a file that lists keep: sha256 for RECORD, md5 for dpkg. Each is empty if it was not asked for.
struct Sums {
  struct Needs {
    bool sha256 = false;
    bool md5 = false;
  };

  // Taken while `use` reads the file, which it must do to the end.
  static Sums of(const util::SourcePtr& file, Needs needs, const std::function<void(util::Input&)>& use);

  bool meet(Needs needs) const { return (!needs.sha256 || !sha256.empty()) && (!needs.md5 || !md5.empty()); }

  std::string sha256;
  std::string md5;
};

}  // namespace gfxstack::slim
