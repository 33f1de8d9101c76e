#pragma once

// The result of `diff`. docs/reports.md describes it as JSON.

#include <string>
#include <vector>

#include "domain/report/comparison.hpp"

namespace gfxstack::report {

// The `source` of a report that stands for a lock. Its packages are the lock's pins.
inline constexpr std::string_view kLockSource = "lock";

// A package can be there in several versions, one per environment. None means that it is absent.
struct PackageChange {
  std::string manager;
  std::string name;
  std::vector<std::string> before;
  std::vector<std::string> after;
};

struct Diff {
  // Both reports must outlive it.
  Diff(const CheckReport& old_report, const CheckReport& new_report);

  // A GPU is lost, or a new finding is as bad as `threshold`.
  bool is_regression(Severity threshold) const;

  const CheckReport& before;
  const CheckReport& after;
  std::vector<GpuChange> gpus;
  std::vector<PackageChange> packages;
  std::vector<Finding> new_findings;    // also those that gained a GPU or became more severe
  std::vector<Finding> fixed_findings;  // of which nothing is left
};

std::string to_text(const Diff& diff, Severity threshold, const TextStyle& style);
std::string to_markdown(const Diff& diff, Severity threshold, bool verbose);
util::Value to_value(const Diff& diff, Severity threshold);

}  // namespace gfxstack::report
