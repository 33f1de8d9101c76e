#include "commands/lock/constraints.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "base/util/lists.hpp"
#include "base/util/text.hpp"
#include "base/util/version.hpp"

namespace gfxstack::lock {
namespace {

// Drops each constraint without which the rest still conflict.
std::vector<Constraint> least_conflict(std::vector<Constraint> constraints, std::size_t count) {
  for (std::size_t i = 0; i < constraints.size();) {
    std::vector<Constraint> others = constraints;
    others.erase(others.begin() + static_cast<std::ptrdiff_t>(i));
    if (candidates_meeting(others, count).empty()) {
      constraints = std::move(others);
    } else {
      ++i;
    }
  }
  return constraints;
}

std::string span_of(const Constraint& constraint, const std::vector<std::string>& releases) {
  std::vector<std::string> met;
  for (const std::size_t candidate : candidates_meeting({constraint}, releases.size()))
    util::add_once(met, releases[candidate]);
  std::ranges::sort(met, {}, [](const std::string& release) { return util::Version(release); });
  return met.size() > 2 ? met.front() + " to " + met.back() : util::join_words(met, "or");
}

}  // namespace

std::vector<std::size_t> candidates_meeting(const std::vector<Constraint>& constraints, std::size_t count) {
  std::vector<std::size_t> candidates;
  for (std::size_t i = 0; i < count; ++i)
    if (std::ranges::all_of(constraints, [&](const Constraint& constraint) { return constraint.is_met_by(i); }))
      candidates.push_back(i);
  return candidates;
}

util::Error conflict_among(const std::vector<Constraint>& constraints, const std::vector<std::string>& releases,
                           const std::string& noun, const std::string& last_resort) {
  const std::vector<Constraint> conflict = least_conflict(constraints, releases.size());
  std::vector<std::string> names;
  std::vector<std::string> spans;
  std::vector<std::string> ways_out;
  for (const Constraint& constraint : conflict) {
    names.push_back(constraint.what);
    spans.push_back(fmt::format("{} needs ROCm {}", constraint.what, span_of(constraint, releases)));
    if (!constraint.way_out.empty()) util::add_once(ways_out, constraint.way_out);
  }
  if (conflict.size() - ways_out.size() > 1)
    ways_out.emplace_back("build one image per GPU with `build --each-gpu`, or give each its own entry in [variants]");
  if (conflict.size() > ways_out.size() || conflict.size() == 1) ways_out.emplace_back("change the list of GPUs");
  ways_out.push_back(last_resort);
  return util::Error(fmt::format("no {} is known for {}{}", noun, util::join_words(names, "and"),
                                 conflict.size() > 1 ? " together: " + util::join(spans, "; ") : ""),
                     util::join(ways_out, "\nor "));
}

}  // namespace gfxstack::lock
