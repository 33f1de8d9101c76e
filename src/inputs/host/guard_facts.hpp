#pragma once

// What `build` records for the start-up guard. The file has one fact a line: a key, a blank, and the rest.

#include <map>
#include <string>
#include <string_view>
#include <vector>

namespace gfxstack::host {

struct GuardFacts {
  static constexpr const char* kPath = "/usr/share/gfxstack/guard.txt";

  std::vector<std::string> targets;              // that it was built for
  bool has_torch = false;                        // for ROCm
  std::map<std::string, std::string> stand_ins;  // by processor: one of the image's, whose code it can run
  std::map<std::string, std::string> refusals;   // by processor: why

  // Keys that are not known are passed over.
  static GuardFacts parse(std::string_view text);
  std::string text() const;
};

}  // namespace gfxstack::host
