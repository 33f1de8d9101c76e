#pragma once

#include <chrono>
#include <optional>
#include <string>
#include <vector>

#include "domain/gpu/target.hpp"
#include "domain/report/manual.hpp"

namespace gfxstack::report {

// Findings that someone has accepted. A field that is empty narrows nothing.
struct Ignore {
  std::string rule;
  std::string path;     // a pattern; a folder stands for all that it holds
  std::string package;  // a pattern
  std::vector<gpu::Target> gpus;
  std::optional<std::chrono::sys_days> expires;  // the last day on which it holds
  std::string reason;
  std::string origin;  // "gfxstack.toml:12"
};

// The rule under which an ignore that has no effect is reported.
extern const ManualEntry kUnusedIgnore;

// In UTC.
std::chrono::sys_days today();

// Marks each finding of which every path, on every GPU, is under some ignore. Returns one finding for each ignore that
// had no effect.
std::vector<Finding> apply_ignores(const std::vector<Ignore>& ignores, const Manual& manual,
                                   std::chrono::sys_days today, std::vector<Finding>& findings);

}  // namespace gfxstack::report
