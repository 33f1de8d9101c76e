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

std::vector<Constraint> constraints_of(const spec::Spec& spec, const Rows& rows) {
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
  std::vector<std::string> lines = spec.python->packages;
  util::append(lines, spec.python->constraints);
  lines.push_back("torch" + spec.python->torch_range.value_or(""));
  for (const std::string& line : lines) {
    const auto wanted = python::Requirement::parse(line);
    if (wanted.name != "torch" || wanted.specifier.empty() || !wanted.surely_applies(spec.python->version)) continue;
    constraints.push_back({wanted.text(), "allow another version of torch",
                           [&rows, wanted](std::size_t i) { return may_have(rows[i], wanted); }});
  }
  return constraints;
}

std::string path_of(const std::string& url) { return url.substr(spec::origin_of(url).size()); }

// A mirror keeps the last parts of the address: .../whl/rocm6.4.
std::optional<TorchIndex> row_mirrored_at(const std::string& url, const std::string& version, const Rows& rows) {
  const auto found = std::ranges::find_if(rows, [&](const TorchIndex& row) {
    return util::base_name(url) == util::base_name(row.url) && (version.empty() || series_of(version) == row.rocm);
  });
  return found == rows.end() ? std::nullopt : std::optional(*found);
}

std::string reason_for(const TorchIndex& row, const std::vector<Constraint>& constraints, const Rows& rows,
                       bool is_best, bool is_the_bases) {
  if (is_best) return "AMD's own wheels for this family mend faults that the general ones have on it";
  if (is_the_bases) return "it is the release that the base has";
  std::vector<std::string> obstacles;
  for (const Constraint& constraint : constraints)
    if (!constraint.is_met_by(0)) obstacles.push_back(constraint.what);
  if (&row == &rows.front() || obstacles.empty()) return "it is the newest general index, and serves every GPU";
  return fmt::format("it is the first that suits {}", util::join_words(obstacles, "and"));
}

}  // namespace

TorchChoice choose_torch_index(const spec::Spec& spec, const std::string& base_rocm, const data::DataFiles& data) {
  const Rows rows = catalogue::torch_indexes(data);
  const std::vector<Constraint> constraints = constraints_of(spec, rows);
  const std::vector<std::size_t> fitting = candidates_meeting(constraints, rows.size());
  const auto first_that = [&](auto holds) -> const TorchIndex* {
    const auto found = std::ranges::find_if(fitting, [&](std::size_t i) { return holds(rows[i]); });
    return found == fitting.end() ? nullptr : &rows[*found];
  };
  const TorchIndex* best = first_that([&](const TorchIndex& row) {
    return std::ranges::all_of(spec.gpus,
                               [&](const gpu::Gpu& gpu) { return util::has(row.best_for, gpu.target.processor); });
  });
  const TorchIndex* the_bases = first_that([&](const TorchIndex& row) { return row.rocm == series_of(base_rocm); });
  const TorchIndex* row = best != nullptr ? best : the_bases;
  if (row == nullptr && !fitting.empty()) row = &rows[fitting[0]];

  const spec::Python& python = *spec.python;
  TorchChoice choice{.url = python.torch_index, .range = python.torch_range.value_or("")};
  if (!choice.url.empty()) {
    choice.row = row_mirrored_at(choice.url, spec.rocm_version, rows);
    if (!choice.row && row != nullptr) choice.row = *row;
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
  choice.url = row->has_rocm_wheels() && !spec.rocm_mirror.empty() ? spec.rocm_mirror + path_of(row->url) : row->url;
  choice.range = python.torch_range.value_or(row->range);
  choice.reason = reason_for(*row, constraints, rows, row == best, row == the_bases);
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
