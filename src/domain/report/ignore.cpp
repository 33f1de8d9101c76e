#include "domain/report/ignore.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <set>
#include <utility>

#include "base/util/lists.hpp"
#include "base/util/names.hpp"
#include "base/util/text.hpp"

namespace gfxstack::report {
namespace {

using Ignores = std::set<const Ignore*>;  // pointers into one vector, so in the order written

std::string without_dot(const std::string& path) { return path.starts_with("./") ? path.substr(2) : path; }

bool covers_path(const std::string& given_pattern, const std::string& given_path) {
  const std::string pattern = without_dot(given_pattern);
  const std::string path = without_dot(given_path);
  return pattern == path || util::glob_match(pattern, path) ||
         util::glob_match(pattern + (pattern.ends_with('/') ? "*" : "/*"), path);
}

bool covers_gpu(const std::vector<gpu::Target>& targets, const std::string& id) {
  return std::ranges::any_of(
      targets, [&](const gpu::Target& target) { return id == target.id() || id.starts_with(target.id() + ":"); });
}

// `path` and `gpu` are empty where the finding has none, and an ignore that asks for one then does not apply.
bool covers(const Ignore& ignore, const Finding& finding, const std::string& path, const std::string& gpu) {
  return ignore.rule == finding.rule && (ignore.path.empty() || (!path.empty() && covers_path(ignore.path, path))) &&
         (ignore.gpus.empty() || covers_gpu(ignore.gpus, gpu)) &&
         (ignore.package.empty() || (!finding.package.empty() && util::glob_match(util::normal_name(ignore.package),
                                                                                  util::normal_name(finding.package))));
}

struct Match {
  Ignores ignores;
  std::string left_over;  // the first path and GPU that none of them covers
  bool is_whole = true;
};

Match match(const Ignores& in_force, const Finding& finding) {
  const std::vector<std::string> none{""};
  Match result;
  for (const std::string& path : finding.paths.empty() ? none : finding.paths) {
    for (const std::string& gpu : finding.gpus.empty() ? none : finding.gpus) {
      bool covered = false;
      for (const Ignore* ignore : in_force) {
        if (!covers(*ignore, finding, path, gpu)) continue;
        covered = true;
        result.ignores.insert(ignore);
      }
      if (!covered && std::exchange(result.is_whole, false))
        result.left_over = path + (path.empty() || gpu.empty() ? "" : " on ") + gpu;
    }
  }
  return result;
}

std::string reasons_of(const Ignores& ignores) {
  std::vector<std::string> reasons;
  for (const Ignore* ignore : ignores) util::add_once(reasons, ignore->reason);
  return util::join(reasons, "; ");
}

std::string date_text(std::chrono::year_month_day date) {
  return fmt::format("{:04}-{:02}-{:02}", static_cast<int>(date.year()), static_cast<unsigned>(date.month()),
                     static_cast<unsigned>(date.day()));
}

Finding complaint(const Ignore& ignore, const std::string& what, const std::string& help) {
  return {.rule = std::string(kUnusedIgnore.id),
          .severity = Severity::warning,
          .message = fmt::format("{}: the ignore of {} {}", ignore.origin, ignore.rule, what),
          .help = help.empty() ? std::string(kUnusedIgnore.remedy) : help};
}

}  // namespace

const ManualEntry kUnusedIgnore{
    .id = "unused-ignore",
    .summary = "an ignore has expired, names an unknown rule, or does not fully match any finding",
    .why =
        "An ignore that outlives its finding would hide the next one, and one that is misspelt or too narrow does not "
        "do what its author meant.",
    .remedy = "remove it, or correct it",
};

std::chrono::sys_days today() { return std::chrono::floor<std::chrono::days>(std::chrono::system_clock::now()); }

std::vector<Finding> apply_ignores(const std::vector<Ignore>& ignores, const Manual& manual,
                                   std::chrono::sys_days today, std::vector<Finding>& findings) {
  Ignores in_force;
  for (const Ignore& ignore : ignores)
    if (!ignore.expires || today <= *ignore.expires) in_force.insert(&ignore);

  Ignores used;
  std::map<const Ignore*, std::string> too_narrow;
  for (Finding& finding : findings) {
    const Match found = match(in_force, finding);
    if (found.is_whole) {
      finding.ignored_because = reasons_of(found.ignores);
      used.insert(found.ignores.begin(), found.ignores.end());
    } else {
      for (const Ignore* ignore : found.ignores) too_narrow.emplace(ignore, found.left_over);
    }
  }

  std::vector<Finding> complaints;
  for (const Ignore& ignore : ignores) {
    if (used.contains(&ignore)) continue;
    if (find_entry(manual, ignore.rule) == nullptr) {
      complaints.push_back(complaint(ignore, "names no known rule", suggest_rule(manual, ignore.rule)));
    } else if (!in_force.contains(&ignore)) {
      complaints.push_back(
          complaint(ignore, "expired on " + date_text(*ignore.expires), "remove it, or give it a later date"));
    } else if (too_narrow.contains(&ignore)) {
      complaints.push_back(complaint(ignore, "covers only part of a finding: not " + too_narrow.at(&ignore),
                                     "fix the rest, or ignore that too"));
    } else {
      complaints.push_back(complaint(ignore, "matches nothing", ""));
    }
  }
  return complaints;
}

}  // namespace gfxstack::report
