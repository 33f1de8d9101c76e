#include "commands/lint/lint.hpp"

#include <algorithm>
#include <deque>
#include <set>
#include <span>

#include "commands/lint/comments.hpp"
#include "commands/lint/rule.hpp"
#include "commands/lint/target_lists.hpp"

namespace gfxstack::lint {
namespace {

dockerfile::Base base_of(const catalogue::RecipeFacts::Base& known) {
  using Shell = dockerfile::Base::Shell;
  return {known.is_bare, known.sh == "dash" ? Shell::dash : known.sh == "bash" ? Shell::bash : Shell::unknown};
}

std::vector<gpu::Gpu> gpus_in_label(const dockerfile::Trace& shipped, const gpu::Table& table) {
  const std::string start = std::string(gpu::kGpusLabel) + "=";
  std::vector<gpu::Target> targets;
  for (const dockerfile::Step& step : shipped.steps)
    for (const Argument& word : step.words)
      if (step.keyword == "LABEL" && word.text.starts_with(start))
        targets = targets_in(word.text.substr(start.size()), table);
  std::vector<gpu::Gpu> gpus;
  std::ranges::transform(targets, std::back_inserter(gpus), [](const gpu::Target& target) { return gpu::Gpu{target}; });
  return gpus;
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
  const std::vector<dockerfile::Trace> traces = dockerfile::follow(recipe, build);
  std::deque<Subject> subjects;
  std::vector<gpu::Target> compiled_for;
  for (const dockerfile::Trace& trace : traces)
    for (const TargetList& list : target_lists(subjects.emplace_back(recipe, shown_lines, trace, *knowledge_)))
      for (const gpu::Target& target : list.targets) util::add_once(compiled_for, target);
  const std::vector<gpu::Gpu> gpus = request.gpus.empty() ? gpus_in_label(traces[0], knowledge_->gpus) : request.gpus;
  for (Subject& subject : subjects) {
    subject.gpus = gpus;
    subject.targets_of_recipe = compiled_for;
    const auto applies = [&](const RuleProperties& rule) {
      return (rule.reads_history || !subject.is_history()) &&
             !(rule.is_about_unnamed_gpus && request.gives_gpus_to_steps);
    };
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
