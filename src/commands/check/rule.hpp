#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "commands/check/subject.hpp"

namespace gfxstack::check {

using report::Finding;
using report::Severity;

class Findings;

// What an error of a rule means for the verdict.
enum class Effect {
  stops_gpu,       // the verdict is `broken`, unless it is worse already
  leaves_unknown,  // something could not be read or found, so the verdict is `unknown`
  breaks_policy,   // the image goes against a wish of the user's, and the verdict does not change
};

// One file in rules/ and one row in rule.cpp. The examples describe small images, in the notation that
// docs/architecture.md gives; a test asserts that the bad one draws the rule and the good one does not.
struct Rule {
  std::string_view id;
  std::string_view summary;
  std::string_view why;
  std::string_view remedy;  // also the help of a finding that has none of its own
  std::string_view bad;
  std::string_view good;
  void (*check)(const Subject& subject, Findings& findings);
  Effect effect = Effect::stops_gpu;
};

// In the order in which findings of one severity are shown.
std::span<const Rule* const> all_rules();

// Returns null if no rule has that id.
const Rule* find_rule(std::string_view id);

// Returns the names of those files that a package owns, without versions and suffixes, for a finding's `subjects`. A
// file of no package needs none, because its path identifies the finding.
std::vector<std::string> stems_of(const std::vector<const inventory::Node*>& files);

// Where one rule puts its findings.
class Findings {
 public:
  Findings(const Rule& rule, const Subject& subject, std::vector<Finding>& findings)
      : rule_(rule), subject_(subject), findings_(findings) {}

  // The paths, package, layer and step come from `files`. The result is valid until the next call.
  Finding& add(Severity severity, std::string message, const std::vector<const inventory::Node*>& files = {});

 private:
  const Rule& rule_;
  const Subject& subject_;
  std::vector<Finding>& findings_;
};

}  // namespace gfxstack::check
