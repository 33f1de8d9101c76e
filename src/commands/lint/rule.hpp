#pragma once

#include <string>
#include "commands/lint/subject.hpp"
#include "domain/report/rule.hpp"

namespace gfxstack::lint {

using report::Finding;
using report::Severity;

struct RuleProperties {
  bool reads_history = false;          // an image's files do not show the fault, so `check` looks at its steps
  bool is_about_unnamed_gpus = false;  // `build --file` names them itself
};

using Findings = report::Findings<Subject>;
using Rule = report::Rule<Subject, RuleProperties>;
using Rules = report::RuleSet<Subject, RuleProperties>;

const Rules& rules();

// A finding that a rule holds back while it looks for a better one.
struct Fault {
  Severity severity = Severity::warning;
  Span span;
  std::string message;
  std::string help;

  void add_to(Findings& findings) const { findings.add(severity, message, span, help); }
};

}  // namespace gfxstack::lint
