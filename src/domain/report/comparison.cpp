#include "domain/report/comparison.hpp"

#include <algorithm>
#include <cctype>
#include <iterator>

#include "base/util/text.hpp"

namespace gfxstack::report {

namespace {

// A finding with no subject is about its place as a whole.
std::vector<std::string> subjects_of(const Finding& finding) {
  std::vector<std::string> subjects;
  std::ranges::transform(finding.subjects, std::back_inserter(subjects), util::valid_utf8);
  if (subjects.empty()) subjects.emplace_back();
  return subjects;
}

bool has_word(std::string_view text, std::string_view word) {
  const auto is_inside_word = [&](std::size_t at) {
    return at < text.size() && std::isalnum(static_cast<unsigned char>(text[at])) != 0;
  };
  for (std::size_t at = text.find(word); at != std::string_view::npos; at = text.find(word, at + 1))
    if (!is_inside_word(at - 1) && !is_inside_word(at + word.size())) return true;
  return false;
}

// A report that was saved without subjects still names them in its text.
bool mentions(const Finding& saved, const std::string& subject) {
  const auto has_subject = [&](const std::string& text) { return has_word(text, subject); };
  return subject.empty() || has_subject(saved.message) || has_subject(saved.help) ||
         std::ranges::any_of(saved.paths, has_subject);
}

// Two such reports can only be compared by their messages, whose versions and counts may differ.
std::string without_digits(std::string_view text) { return util::join(util::split(text, "0123456789"), ""); }

}  // namespace

KnownFindings::KnownFindings(const CheckReport& report) {
  for (const Finding& finding : report.findings) {
    const std::vector<std::string> subjects = subjects_of(finding);
    for (Key& key : keys_of(finding, report)) {
      Known& known = known_[std::move(key)];
      if (finding.lacks_subjects) {
        known.without_subjects.push_back(&finding);
        continue;
      }
      for (const std::string& subject : subjects) {
        Severity& worst = known.worst_by_subject.try_emplace(subject, finding.severity).first->second;
        worst = std::min(worst, finding.severity);
      }
    }
  }
}

std::optional<Severity> KnownFindings::severity_of(const std::string& subject, const Finding& finding,
                                                   const Known& known) {
  std::optional<Severity> worst;
  const auto take = [&](Severity severity) { worst = std::min(worst.value_or(severity), severity); };
  if (finding.lacks_subjects) {
    for (const auto& [other, severity] : known.worst_by_subject)
      if (mentions(finding, other)) take(severity);
  } else if (const auto found = known.worst_by_subject.find(subject); found != known.worst_by_subject.end()) {
    take(found->second);
  }
  for (const Finding* saved : known.without_subjects)
    if (saved->message == finding.message || (!finding.lacks_subjects && mentions(*saved, subject)) ||
        (finding.lacks_subjects && without_digits(saved->message) == without_digits(finding.message)))
      take(saved->severity);
  return worst;
}

std::vector<KnownFindings::Key> KnownFindings::keys_of(const Finding& finding, const CheckReport& from) {
  std::vector<std::string> places;
  if (!finding.package.empty()) {
    places.push_back("package " + finding.package);
  } else {
    // A lone file's path is its name on this machine, and the other report's may have any other.
    for (const std::string& path : finding.paths) places.push_back(path == from.name ? "itself" : "path " + path);
  }
  if (places.empty()) places.push_back(finding.gpus.empty() ? "message " + finding.message : "");

  std::vector<Key> keys;
  for (const std::string& place : places) {
    const std::string as_saved = util::valid_utf8(place);
    if (finding.gpus.empty()) keys.emplace_back(finding.rule, as_saved, "");
    for (const std::string& gpu : finding.gpus) keys.emplace_back(finding.rule, as_saved, gpu);
  }
  return keys;
}

bool KnownFindings::has_all_of(const Finding& finding, const CheckReport& from) const {
  const std::vector<std::string> subjects = subjects_of(finding);
  return std::ranges::all_of(keys_of(finding, from), [&](const Key& key) {
    const auto found = known_.find(key);
    return found != known_.end() && std::ranges::all_of(subjects, [&](const std::string& subject) {
             const std::optional<Severity> known = severity_of(subject, finding, found->second);
             return known && *known <= finding.severity;
           });
  });
}

bool KnownFindings::has_part_of(const Finding& finding, const CheckReport& from) const {
  const std::vector<std::string> subjects = subjects_of(finding);
  return std::ranges::any_of(keys_of(finding, from), [&](const Key& key) {
    const auto found = known_.find(key);
    return found != known_.end() && std::ranges::any_of(subjects, [&](const std::string& subject) {
             return severity_of(subject, finding, found->second).has_value();
           });
  });
}

std::vector<GpuChange> compare_gpus(const CheckReport& before, const CheckReport& after) {
  std::vector<GpuChange> changes;
  changes.reserve(before.gpus.size());
  for (const GpuVerdict& gpu : before.gpus) changes.push_back({.gpu = gpu.gpu, .before = gpu.verdict()});
  for (const GpuVerdict& gpu : after.gpus) {
    const auto same = std::ranges::find(changes, gpu.gpu.target, [](const GpuChange& each) { return each.gpu.target; });
    (same == changes.end() ? changes.emplace_back(GpuChange{.gpu = gpu.gpu}) : *same).after = gpu.verdict();
  }
  return changes;
}

std::string_view verdict_text(const std::optional<Support>& verdict) {
  return verdict ? name_of(*verdict) : "not listed";
}

}  // namespace gfxstack::report
