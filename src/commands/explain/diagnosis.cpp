#include "commands/explain/diagnosis.hpp"

#include <algorithm>
#include <map>

#include "base/util/text.hpp"
#include "commands/explain/log_facts.hpp"
#include "inputs/host/overrides.hpp"

namespace gfxstack::explain {
namespace {

using catalogue::Cause;
using Values = std::map<std::string, std::string>;

// Only such names are taken from a log, so that they are safe in a command.
constexpr std::string_view kNameCharacters = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_.+-";

std::string name_at(std::string_view line, std::size_t position) {
  const std::size_t start = line.find_last_not_of(kNameCharacters, position) + 1;
  const std::string_view name = line.substr(start, line.find_first_not_of(kNameCharacters, position) - start);
  return std::string(name.substr(0, name.find_last_not_of('.') + 1));
}

// Returns the relative whose code the GPU can run. If the log lists what there is code for, it must be among that.
std::string relative_of(const LogFacts& facts) {
  if (facts.gpu == nullptr || facts.offered.contains(facts.gpu->name)) return "";
  for (const std::string& other : facts.gpu->runs_code_for)
    if (facts.offered.empty() || facts.offered.contains(other)) return other;
  return "";
}

Values values_for(std::string_view line, const LogFacts& facts) {
  constexpr std::string_view kSymbol = "undefined symbol: ";
  Values values;
  if (facts.gpu != nullptr) values["gpu"] = facts.gpu->name;
  if (const std::string relative = relative_of(facts); !relative.empty()) {
    values["relative"] = relative;
    values["override"] = host::override_for(relative);
  }
  // The loader names the library at fault last, right before what is wrong with it.
  const std::size_t complaint = std::min(line.find(": cannot open"), line.find(kSymbol));
  if (const std::size_t at = line.rfind(".so", complaint); at != std::string_view::npos)
    values["library"] = name_at(line, at);
  if (const std::size_t at = line.find(kSymbol); at != std::string_view::npos && at + kSymbol.size() < line.size())
    values["symbol"] = name_at(line, at + kSymbol.size());
  std::erase_if(values, [](const auto& value) { return value.second.empty() || value.second.starts_with('-'); });
  return values;
}

// Returns `plain` unless the log has a value for every placeholder of `pattern`.
std::string filled(std::string pattern, const std::string& plain, const Values& values) {
  for (const auto& [name, value] : values) pattern = util::replace_all(pattern, "{" + name + "}", value);
  return pattern.empty() || util::contains(pattern, "{") ? plain : pattern;
}

enum class Evidence { for_it, none, against_it };

Evidence evidence_on(const Cause& cause, const LogFacts& facts) {
  if (cause.shown_by == "relative" && facts.gpu != nullptr)
    return relative_of(facts).empty() ? Evidence::against_it : Evidence::for_it;
  const bool is_shown =
      (cause.shown_by == "two-kinds" && facts.has_two_kinds) || (cause.shown_by == "override" && facts.has_override);
  return is_shown ? Evidence::for_it : Evidence::none;
}

}  // namespace

std::vector<Diagnosis> diagnose(std::string_view log, const catalogue::Symptoms& symptoms, const gpu::Table& table) {
  const std::vector<catalogue::Sighting> sightings = symptoms.find_in(log);
  const LogFacts facts = sightings.empty() ? LogFacts() : read_log_facts(log, table);
  std::vector<Diagnosis> diagnoses;
  for (const catalogue::Sighting& sighting : sightings) {
    std::vector<Cause> causes = sighting.symptom->causes;
    std::erase_if(causes, [&](const Cause& cause) { return evidence_on(cause, facts) == Evidence::against_it; });
    std::ranges::stable_sort(causes, {}, [&](const Cause& cause) { return evidence_on(cause, facts); });
    const Values values = values_for(sighting.whole_line, facts);
    for (Cause& cause : causes) {
      cause.summary = filled(cause.exact_summary, cause.summary, values);
      cause.command = filled(cause.exact_command, cause.command, values);
      cause.remedy = filled(cause.exact_remedy, cause.remedy, values);
      if (facts.gpu != nullptr)
        cause.command = util::replace_all(cause.command, "--gpu GPU", "--gpu " + facts.gpu->name);
    }
    diagnoses.push_back({sighting.line, sighting.excerpt, std::move(causes)});
  }
  return diagnoses;
}

}  // namespace gfxstack::explain
