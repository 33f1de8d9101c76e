#include "commands/test/subject.hpp"

#include <fmt/core.h>
#include <algorithm>
#include <csignal>
#include <set>
#include <span>
#include "base/util/lists.hpp"
#include "base/util/mask.hpp"
#include "base/util/text.hpp"
#include "commands/check/rule.hpp"

namespace gfxstack::test {
namespace {

using report::Finding;

bool could_be_cause(const Finding& finding, const gpu::Gpu& gpu) {
  return finding.severity != report::Severity::note &&
         check::properties_of(finding).effect != check::Effect::breaks_policy &&
         (finding.gpus.empty() || util::has(finding.gpus, gpu.target.id()));
}

std::vector<catalogue::Cause> causes_in(const Words& texts, const catalogue::Symptoms& symptoms) {
  std::vector<catalogue::Cause> causes;
  for (const catalogue::Sighting& sighting : symptoms.find_in(util::join(texts, "\n")))
    util::append(causes, sighting.symptom->causes);
  return causes;
}

}  // namespace

const Finding* Subject::cause_of(const Evidence& evidence) const {
  const std::string text = util::join(evidence.texts, "\n");
  std::set<std::string> rules;
  for (const catalogue::Cause& cause : causes_in(evidence.texts, symptoms))
    rules.insert(cause.rules.begin(), cause.rules.end());
  const auto names = [](const Finding& finding, const Words& paths) {
    return std::ranges::any_of(finding.paths, [&](const std::string& path) { return util::has(paths, path); });
  };
  // A finding fits best if it names the very file and the symptom too. A warning needs the symptom, or must be about
  // that file's GPU code, because most warnings stop nothing.
  const auto fit = [&](const Finding& finding) {
    if (!could_be_cause(finding, gpu)) return 0;
    const bool has_symptom = rules.contains(finding.rule);
    const bool is_error = finding.severity == report::Severity::error || finding.inherited;
    if (names(finding, evidence.paths) && (has_symptom || is_error || check::properties_of(finding).judges_components))
      return has_symptom ? 5 : 4;
    const auto is_mentioned = [&](const std::string& each) { return util::contains(text, each); };
    if (has_symptom && (names(finding, evidence.related) || std::ranges::any_of(finding.subjects, is_mentioned)))
      return 3;
    return has_symptom && (evidence.paths.empty() || finding.paths.empty()) ? 1 + static_cast<int>(is_error) : 0;
  };
  const auto best = std::ranges::max_element(known, {}, fit);
  return best != known.end() && fit(*best) > 0 ? &*best : nullptr;
}

void Subject::locate(Finding& finding, const Evidence& evidence) const {
  finding.message = util::mask_addresses(finding.message);
  finding.help = util::mask_addresses(finding.help);
  finding.gpus = {gpu.target.id()};
  finding.paths = evidence.paths;
  if (const Finding* cause = cause_of(evidence)) {
    finding.message += fmt::format("; the cause is {}: {}", cause->rule, cause->message);
    finding.help = cause->help + "\n" + finding.help;
    finding.package = cause->package;
    finding.subjects = {cause->rule};
    finding.ignored_because = cause->ignored_because;
    finding.in_baseline = cause->in_baseline;
    finding.inherited = cause->inherited;
    if (cause->inherited) finding.severity = std::max(finding.severity, report::Severity::warning);
    return;
  }
  if (evidence.is_explained) return;
  constexpr std::size_t kMostCauses = 3;
  Words told;
  for (const catalogue::Cause& cause : causes_in(evidence.texts, symptoms)) {
    if (told.size() == kMostCauses || util::has(told, cause.id)) continue;
    finding.help += fmt::format("\na possible cause: {}; {}", cause.summary, cause.remedy);
    told.push_back(cause.id);
  }
}

std::vector<report::HipError> Subject::plain_errors(const JobResult& job) const {
  std::vector<report::HipError> errors = job.hip_errors;
  std::erase_if(errors, [&](const report::HipError& each) {
    return util::matches_any(settings.expected_errors, each.call + " " + each.error) ||
           util::has(settings.no_gpu_errors, each.error) || util::has(settings.memory_errors, each.error);
  });
  return errors;
}

Words Subject::texts_of(const JobResult& job) {
  Words texts = job.hip_messages;
  for (const Ending& ending : job.endings) texts.push_back(ending.tail);
  return texts;
}

std::string signal_name(int signal) {
  for (const auto& [number, name] : {std::pair(SIGSEGV, "SIGSEGV"),
                                     {SIGABRT, "SIGABRT"},
                                     {SIGBUS, "SIGBUS"},
                                     {SIGILL, "SIGILL"},
                                     {SIGFPE, "SIGFPE"},
                                     {SIGKILL, "SIGKILL"},
                                     {SIGTERM, "SIGTERM"}})
    if (number == signal) return name;
  return fmt::format("signal {}", signal);
}

std::string last_lines(std::string_view text, std::size_t count) {
  const std::vector<std::string_view> lines = util::split(text, "\n");
  Words kept;
  for (const std::string_view line : std::span(lines).last(std::min(count, lines.size())))
    kept.push_back(util::one_line(line, 240));
  return util::join(kept, "\n");
}

}  // namespace gfxstack::test
