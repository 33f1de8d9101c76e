#pragma once

// How much the workload depends on a file. Every rule takes the severity of a gap or a fault from this.

#include <string>

#include "domain/report/finding.hpp"

namespace gfxstack::check {

// From most to least.
enum class Need {
  to_start,     // a fault is an error
  for_feature,  // the workload has a fallback, so a fault is a warning that names the feature
  never,        // the workload does not load the file, so a fault is a note
};

struct Role {
  Need need = Need::to_start;
  std::string what;  // the feature, or the kind of file that is never loaded

  static Role feature(std::string name) { return {Need::for_feature, std::move(name)}; }
  static Role unused(std::string kind) { return {Need::never, std::move(kind)}; }

  bool is_needed() const { return need == Need::to_start; }

  // Returns the severity of a fault that has the severity `at_worst` in a file that is needed.
  report::Severity severity(report::Severity at_worst = report::Severity::error) const {
    if (need == Need::to_start) return at_worst;
    return need == Need::never ? report::Severity::note : std::max(at_worst, report::Severity::warning);
  }

  // Returns the end of a finding's message, which is empty unless only a feature is lost.
  std::string consequence() const { return need == Need::for_feature ? "; this affects only " + what : ""; }
};

}  // namespace gfxstack::check
