#pragma once

// Which of a report's findings the user has accepted. An ignored error no longer makes a verdict `broken`.

#include <optional>
#include <vector>

#include "domain/report/check_report.hpp"
#include "domain/report/ignore.hpp"

namespace gfxstack::check {

struct Accepted {
  std::vector<report::Ignore> ignores;
  std::optional<report::CheckReport> baseline;
  bool gpus_were_chosen = false;  // so the baseline's other GPUs were left out on purpose
};

// Marks the findings that are accepted, and adds those about lost coverage and unused ignores.
void review(const Accepted& accepted, report::CheckReport& report);

}  // namespace gfxstack::check
