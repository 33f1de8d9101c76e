#pragma once

#include <span>

#include "commands/lint/subject.hpp"
#include "domain/report/manual.hpp"

namespace gfxstack::lint {

using report::Severity;

struct Fault {
  Severity severity = Severity::warning;
  Span span;
  std::string message;
  std::string help;  // the rule's remedy if empty
};

using Faults = std::vector<Fault>;

// In a file of rules/, and a row of rule.cpp. A test asserts that the bad recipe draws it, and the good one nothing.
struct Rule {
  report::ManualEntry entry;
  void (*check)(const Subject& subject, Faults& faults) = nullptr;
  bool reads_history = false;  // an image's files do not show the fault, so `check` looks at its steps
};

std::span<const Rule* const> all_rules();

}  // namespace gfxstack::lint
