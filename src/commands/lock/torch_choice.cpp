#include "commands/lock/torch_choice.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "base/util/lists.hpp"
#include "base/util/text.hpp"
#include "commands/lock/constraints.hpp"
#include "domain/catalogue/python_stacks.hpp"
#include "domain/python/requirement.hpp"

namespace gfxstack::lock {
namespace {

using catalogue::TorchIndex;
using Rows = std::vector<TorchIndex>;

std::string series_of(const std::string& version) {
  return version.empty() ? "" : util::Version(version).major_minor();
}

bool may_have(const TorchIndex& row, const python::Requirement& wanted) {
  // A local version names the index itself: 2.9.1+rocm6.4.
  const std::string_view build = python::local_version(wanted.specifier);
  if (build.starts_with("rocm") && series_of(std::string(build.substr(4))) != row.rocm) return false;
  const python::Requirement plain = wanted.without_local();
  return std::ranges::any_of(row.torch, [&](const std::string& series) {
    return plain.allows(series + ".0") || plain.allows(series + ".1") || plain.allows(series + ".2");
  });
}

std::vector<python::Requirement> wanted_of_torch(const spec::Spec& spec) {
  std::vector<std::string> lines = spec.python->packages;
  util::append(lines, spec.python->constraints);
  lines.push_back("torch" + spec.python->torch_range.value_or(""));
  std::vector<python::Requirement> wanted;
  for (const std::string& line : lines)
    if (auto each = python::Requirement::parse(line);
        each.name == "torch" && !each.specifier.empty() && each.surely_applies(spec.python->version))
      wanted.push_back(std::move(each));
  return wanted;
}

std::vector<Constraint> constraints_of(const spec::Spec& spec, const std::vector<python::Requirement>& wanted_torch,
                                       const Rows& rows) {
  std::vector<Constraint> constraints;
  constraints.reserve(spec.gpus.size());
  for (const gpu::Gpu& gpu : spec.gpus) {
    constraints.push_back({gpu.label(), "", [&](std::size_t i) {
                             return util::has(rows[i].gpus, gpu.target.processor) &&
                                    !(util::has(rows[i].avoid, gpu.target.processor) && spec.rocm_version.empty());
                           }});
  }
  if (!spec.rocm_version.empty()) {
    constraints.push_back({"rocm.version " + spec.rocm_version, "leave out rocm.version, or change it",
                           [&](std::size_t i) { return rows[i].rocm == series_of(spec.rocm_version); }});
  }
  if (spec.rocm_from == spec::RocmSource::amd_wheels) {
    constraints.push_back({"rocm.from = \"amd-wheels\"", "take ROCm from elsewhere",
                           [&](std::size_t i) { return rows[i].has_rocm_wheels(); }});
  }
  for (const python::Requirement& wanted : wanted_torch) {
    constraints.push_back({wanted.text(), "allow another version of torch",
                           [&rows, wanted](std::size_t i) { return may_have(rows[i], wanted); }});
  }
  return constraints;
}

// The table may be out of date, so such a limit never excludes what the spec itself asks for.
void add_limits_of_packages(const spec::Spec& spec, const data::DataFiles& data, const Rows& rows,
                            std::vector<Constraint>& constraints) {
  const catalogue::PythonStacks stacks(data);
  for (const std::string& line : spec.python->packages) {
    const auto limit = stacks.accepted_torch.find(python::Requirement::parse(line).name);
    if (limit == stacks.accepted_torch.end()) continue;
    const auto accepted = python::Requirement::parse("torch" + limit->second);
    constraints.push_back({limit->first, "", [&rows, accepted](std::size_t i) { return may_have(rows[i], accepted); }});
    if (candidates_meeting(constraints, rows.size()).empty()) constraints.pop_back();
  }
}

std::string path_of(const std::string& url) { return url.substr(spec::origin_of(url).size()); }

// A mirror keeps the last parts of the address: .../whl/rocm6.4.
std::optional<TorchIndex> row_mirrored_at(const std::string& url, const std::string& version, const Rows& rows) {
  const auto found = std::ranges::find_if(rows, [&](const TorchIndex& row) {
    return util::base_name(url) == util::base_name(row.url) && (version.empty() || series_of(version) == row.rocm);
  });
  return found == rows.end() ? std::nullopt : std::optional(*found);
}

// What is newer than the table is looked for where the newest is. Returns the warning for that, or an empty string.
std::string add_what_is_newer(const spec::Spec& spec, const std::vector<python::Requirement>& wanted_torch,
                              Rows& rows) {
  constexpr unsigned kReleasesAhead = 20;
  TorchIndex newer = rows.at(0);
  std::vector<std::string> unknown;
  if (!spec.rocm_version.empty() && util::Version(series_of(spec.rocm_version)) > util::Version(newer.rocm)) {
    newer.rocm = series_of(spec.rocm_version);
    unknown.push_back("ROCm " + newer.rocm);
  }
  const util::Version newest(newer.torch.at(newer.torch.size() - 1));
  for (unsigned ahead = 1; ahead <= kReleasesAhead; ++ahead)
    newer.torch.push_back(fmt::format("{}.{}", newest.part(0), newest.part(1) + ahead));
  for (const python::Requirement& wanted : wanted_torch)
    if (may_have(newer, wanted) && std::ranges::none_of(rows, [&](const auto& row) { return may_have(row, wanted); }))
      unknown.push_back(wanted.text());
  if (unknown.empty()) return "";
  rows.push_back(std::move(newer));
  return fmt::format(
      "this version of gfxstack knows nothing as new as {}, and tries the index of the newest that it knows",
      util::join_words(unknown, "and"));
}

std::string reason_for(const TorchIndex& row, const std::vector<Constraint>& constraints, const Rows& rows,
                       const Preferences& preferences) {
  std::vector<std::string> obstacles;
  for (const Constraint& constraint : constraints)
    if (!constraint.is_met_by(0)) obstacles.push_back(constraint.what);
  if (!preferences.failed_indexes.empty()) obstacles.emplace_back("the packages");
  if (&row == &rows.front() || obstacles.empty()) return "it is the newest stable release, and serves every GPU";
  return fmt::format("it is the newest that suits {}", util::join_words(obstacles, "and"));
}

// An index is worth trying after others have failed only if it has a release of torch that none of them has.
bool is_untried(const TorchIndex& row, const Rows& rows, const std::vector<std::string>& failed) {
  return std::ranges::any_of(row.torch, [&](const std::string& series) {
    return std::ranges::none_of(
        rows, [&](const TorchIndex& other) { return util::has(failed, other.name) && util::has(other.torch, series); });
  });
}

}  // namespace

TorchChoice choose_torch_index(const spec::Spec& spec, const std::string& base_rocm, const Preferences& preferences,
                               const data::DataFiles& data) {
  const spec::Python& python = *spec.python;
  TorchChoice choice{.url = python.torch_index, .range = python.torch_range.value_or("")};
  Rows rows = catalogue::torch_indexes(data);
  const std::vector<python::Requirement> wanted_torch = wanted_of_torch(spec);
  choice.warning = add_what_is_newer(spec, wanted_torch, rows);
  std::vector<Constraint> constraints = constraints_of(spec, wanted_torch, rows);
  add_limits_of_packages(spec, data, rows, constraints);
  const std::vector<std::size_t> fitting = candidates_meeting(constraints, rows.size());
  const auto first_that = [&](auto holds) -> const TorchIndex* {
    const auto found = std::ranges::find_if(fitting, [&](std::size_t i) {
      return holds(rows[i]) && is_untried(rows[i], rows, preferences.failed_indexes);
    });
    return found == fitting.end() ? nullptr : &rows[*found];
  };
  const TorchIndex* locked = first_that([&](const TorchIndex& row) {
    return preferences.locked && preferences.locked->python && preferences.locked->python->torch_row == row.name;
  });
  const TorchIndex* the_bases = first_that([&](const TorchIndex& row) { return row.rocm == series_of(base_rocm); });
  // Wheels that bring their ROCm would be a second one beside the spec's packages.
  const bool has_own_rocm =
      !base_rocm.empty() || spec.rocm_packages || spec.rocm_from == spec::RocmSource::amd_packages;
  // Of an index that the table lacks, it cannot be assumed that it has ROCm's wheels.
  const TorchIndex* bundled = first_that(
      [&](const TorchIndex& row) { return !row.has_rocm_wheels() && (has_own_rocm || !choice.url.empty()); });
  const TorchIndex* row = nullptr;
  for (const TorchIndex* each : {the_bases, locked, bundled, first_that([](const TorchIndex&) { return true; })})
    if (row == nullptr) row = each;

  if (!choice.url.empty()) {
    choice.row = row_mirrored_at(choice.url, spec.rocm_version, rows);
    if (!choice.row && row != nullptr) choice.row = *row;
    return choice;
  }
  if (row == nullptr && !fitting.empty()) {
    choice.conflict = util::Error("no index has a ROCm build of torch that the packages accept");
    return choice;
  }
  if (row == nullptr) {
    std::vector<std::string> releases;
    for (const TorchIndex& each : rows) releases.push_back(each.rocm);
    choice.conflict = conflict_among(constraints, releases, "ROCm build of torch",
                                     "name an index that has one in python.torch_index");
    return choice;
  }
  choice.row = *row;
  choice.url = row->is_amds() && !spec.rocm_mirror.empty() ? spec.rocm_mirror + path_of(row->url) : row->url;
  choice.range = python.torch_range.value_or(row->range);
  choice.reason = row == the_bases ? "it is the release that the base has"
                  : row == locked  ? "the lock has it, and `gfxstack lock --upgrade rocm` chooses again"
                  : row == bundled ? "it is the newest whose torch needs no wheels of ROCm"
                                   : reason_for(*row, constraints, rows, preferences);
  if (std::ranges::any_of(spec.gpus, [&](const gpu::Gpu& gpu) { return util::has(row->avoid, gpu.target.processor); }))
    choice.warning = row->because + "; without rocm.version it gets AMD's wheels";
  return choice;
}

bool brings_torch(const spec::Spec& spec, const data::DataFiles& data) {
  if (std::ranges::any_of(spec.components, [](const spec::Component& each) { return each.known.uses_torch; }))
    return true;
  const catalogue::PythonStacks stacks(data);
  return std::ranges::any_of(spec.python->packages, [&](const std::string& line) {
    return util::matches_any(stacks.brings_torch, python::Requirement::parse(line).name);
  });
}

}  // namespace gfxstack::lock
