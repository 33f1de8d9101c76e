#pragma once

#include <string>
#include <vector>
#include "commands/check/subject.hpp"
#include "domain/report/rule.hpp"

namespace gfxstack::check {

using report::Finding;
using report::Severity;

// What an error of a rule means for the verdict.
enum class Effect {
  stops_gpu,       // the verdict is `broken`, unless it is worse already
  leaves_unknown,  // something could not be read or found, so the verdict is `unknown`
  breaks_policy,   // the image goes against a wish of the user's, and the verdict does not change
};

struct RuleProperties {
  Effect effect = Effect::stops_gpu;
  bool is_about_coverage = false;      // a GPU's Service says the same in short
  bool is_about_gpu_settings = false;  // `doctor` judges masks and overrides itself, with the host at hand
  bool judges_components = false;      // one component's files are enough, so `build` applies it to each at once
  bool escapes_loading = false;        // nothing that `test` loads can show the fault, so it reports the finding itself
  bool is_fixed_by_slim = false;       // so `build` leaves it out for an image that it would have slimmed
  bool warns_before_start = false;     // `doctor` and `run` show its warnings as well as its errors
};

using Findings = report::Findings<Subject>;
using Rule = report::Rule<Subject, RuleProperties>;
using Rules = report::RuleSet<Subject, RuleProperties>;

const Rules& rules();

// Returns the properties of the finding's rule. One that `check` does not have, such as lost-coverage, stops no GPU.
RuleProperties properties_of(const Finding& finding);

// `build` reports under this rule's id too.
extern const Rule no_gpu_code;

// Returns the names of those files that a package owns, without versions and suffixes, for a finding's `subjects`. A
// file of no package needs none, because its path identifies the finding.
std::vector<std::string> stems_of(const std::vector<const inventory::Node*>& files);

}  // namespace gfxstack::check
