#include "commands/lint/lint.hpp"

#include <algorithm>
#include <set>
#include <span>

#include "commands/lint/comments.hpp"
#include "commands/lint/rule.hpp"

namespace gfxstack::lint {
namespace {

dockerfile::Base base_of(const catalogue::RecipeFacts::Base& known) {
  using Shell = dockerfile::Base::Shell;
  return {known.is_bare, known.sh == "dash" ? Shell::dash : known.sh == "bash" ? Shell::bash : Shell::unknown};
}

}  // namespace

Linter::Linter(const data::DataFiles& data) : knowledge_(std::make_unique<Knowledge>(data)) {}
Linter::~Linter() = default;

std::vector<report::Finding> Linter::judge(const dockerfile::Recipe& recipe, const Request& request) const {
  const dockerfile::Build build{request.arguments, request.target,
                                [&](const std::string& image) { return base_of(knowledge_->facts.base(image)); }};

  // Findings quote this copy, in which a star stands for each byte of a secret, so that the columns stay the same.
  std::string shown = recipe.source;
  for (const util::TextRange& secret : knowledge_->secrets.find_in(recipe.source))
    std::ranges::replace_if(std::span(shown).subspan(secret.start, secret.size), [](char c) { return c != '\n'; }, '*');
  const dockerfile::Lines shown_lines(shown);
  std::vector<report::Finding> findings;
  // Stages share their first steps, and loops repeat theirs.
  std::set<std::tuple<std::string, std::size_t, std::size_t, std::string>> seen;
  for (const dockerfile::Trace& trace : dockerfile::follow(recipe, build)) {
    const Subject subject(recipe, shown_lines, trace, *knowledge_);
    const auto applies = [&](const RuleProperties& rule) { return rule.reads_history || !subject.is_history(); };
    for (Finding& finding : rules().run(subject, applies))
      if (seen.emplace(finding.rule, finding.place->line, finding.place->column, finding.message).second)
        findings.push_back(std::move(finding));
  }
  return findings;
}

std::vector<report::Finding> Linter::lint(std::string_view bytes, const std::string& name,
                                          const Request& request) const {
  const dockerfile::Recipe recipe = dockerfile::parse(bytes, name, request.arguments);
  std::vector<report::Finding> findings;
  try {
    findings = judge(recipe, request);
  } catch (const util::Error& error) {
    throw error.within(name);
  }
  apply_comments(recipe, findings);
  catalogue::ArgumentMask mask(knowledge_->secrets);
  for (const auto& [argument, value] : request.arguments) mask.add(argument, value);
  for (report::Finding& finding : findings) {
    finding.paths = {name};
    finding.message = mask.apply(finding.message);
    finding.help = mask.apply(finding.help);
  }
  std::ranges::stable_sort(findings, {}, [](const report::Finding& finding) {
    return std::pair(finding.place->line, finding.place->column);
  });
  return findings;
}

std::vector<report::Finding> Linter::lint_history(const std::vector<std::string>& steps) const try {
  std::vector<report::Finding> findings = judge(dockerfile::from_history(steps), {});
  for (report::Finding& finding : findings) {
    finding.severity = std::max(finding.severity, Severity::warning);
    finding.message = "in step " + std::to_string(finding.place->line) + " of its history, " + finding.message;
    finding.step = steps[finding.place->line - 1];
    finding.place.reset();
  }
  return findings;
} catch (const util::Error&) {
  return {};  // a history past the limits is no reason not to check the files
}

}  // namespace gfxstack::lint
