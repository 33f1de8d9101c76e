#pragma once

// The framework of the rules of every command that judges something.

#include <algorithm>
#include <span>
#include <string>
#include <string_view>
#include <vector>
#include "domain/report/finding.hpp"
#include "domain/report/manual.hpp"

namespace gfxstack::report {

// Where one rule puts its findings. `Subject::Where` is what a finding can be about, such as files or a span of text,
// and `Subject::locate` writes that into the finding.
template <class Subject>
class Findings {
 public:
  Findings(std::string_view rule, std::string_view remedy, const Subject& subject, std::vector<Finding>& findings)
      : rule_(rule), remedy_(remedy), subject_(subject), findings_(findings) {}

  // A finding with no `help` gets the rule's remedy. The result is valid until the next call.
  Finding& add(Severity severity, std::string message, const typename Subject::Where& where = {},
               std::string help = {}) {
    Finding& finding = findings_.emplace_back();
    finding.rule = rule_;
    finding.severity = severity;
    finding.message = std::move(message);
    finding.help = help.empty() ? std::string(remedy_) : std::move(help);
    subject_.locate(finding, where);
    return finding;
  }

 private:
  std::string_view rule_;
  std::string_view remedy_;
  const Subject& subject_;
  std::vector<Finding>& findings_;
};

// A rule is one file in its command's rules/ folder, and one row in that command's rule.cpp. It reads the subject and
// does no I/O. Tests assert that `bad` triggers it and `good` does not; docs/architecture.md gives their notations,
// and example_text.hpp puts them into words for the manual.
// Whatever other code must know of a rule is a field of its `Properties`, and never a list of ids elsewhere.
template <class Subject, class Properties>
struct Rule {
  std::string_view id;
  std::string_view summary;
  std::string_view why;
  std::string_view remedy;
  std::string_view bad;
  std::string_view good;
  void (*check)(const Subject& subject, Findings<Subject>& findings) = nullptr;
  Properties properties;
};

// A command's rules, in the order in which findings of one severity are shown.
template <class Subject, class Properties>
class RuleSet {
 public:
  using Member = Rule<Subject, Properties>;

  RuleSet(ExampleKind examples, std::initializer_list<const Member*> rules) : examples_(examples), rules_(rules) {}

  auto begin() const { return rules_.begin(); }
  auto end() const { return rules_.end(); }

  // Returns null if no rule has that id.
  const Member* find(std::string_view id) const {
    const auto found = std::ranges::find(rules_, id, &Member::id);
    return found == rules_.end() ? nullptr : *found;
  }

  // Returns the findings of each rule whose properties `applies` accepts.
  template <class Predicate>
  std::vector<Finding> run(const Subject& subject, Predicate applies) const {
    std::vector<Finding> all;
    for (const Member* rule : rules_) {
      Findings<Subject> findings(rule->id, rule->remedy, subject, all);
      if (applies(rule->properties)) rule->check(subject, findings);
    }
    return all;
  }

  Manual manual() const {
    Manual entries;
    for (const Member* rule : rules_)
      entries.push_back({rule->id, rule->summary, rule->why, rule->remedy, {{examples_, rule->bad, rule->good}}});
    return entries;
  }

 private:
  ExampleKind examples_;
  std::vector<const Member*> rules_;
};

}  // namespace gfxstack::report
