#include "commands/selftest/baseline.hpp"

#include <algorithm>
#include <cmath>
#include <unordered_map>

#include "base/util/encoding.hpp"
#include "base/util/error.hpp"

namespace gfxstack::selftest {
namespace {

using util::Value;

constexpr std::string_view kKind = "selftest-baseline";

// The lower of two middle values, so that it is one that a node really reached.
double median_of(std::vector<double>& values) {
  const auto middle = values.begin() + static_cast<std::ptrdiff_t>((values.size() - 1) / 2);
  std::ranges::nth_element(values, middle);
  return *middle;
}

Usual usual_among(const std::vector<const Result*>& results) {
  std::unordered_set<std::string_view> nodes;
  std::unordered_map<std::string_view, std::vector<double>> measured;
  for (const Result* result : results) {
    nodes.insert(result->node);
    for (const Rate& rate : result->rates)
      if (rate.bytes_per_second) measured[rate.copy].push_back(*rate.bytes_per_second);
  }
  Usual usual{.nodes = nodes.size()};
  for (auto& [copy, rates] : measured)
    if (2 * rates.size() > results.size()) usual.bytes_per_second.emplace(copy, median_of(rates));
  return usual;
}

Baseline baseline_in(const Value& document) {
  if (document["kind"].string() != kKind || document["schema"].integer() != 1)
    throw util::FormatError("it is not a baseline of the self-test");
  Baseline baseline;
  for (const Value& entry : document["setups"].array()) {
    Usual& usual = baseline[{entry["model"].string(), entry["gpus"].integer(), entry["size"].integer(),
                             entry["rounds"].integer(), entry["peers"].string()}];
    usual.nodes = static_cast<std::size_t>(entry["nodes"].integer());
    for (const auto& [copy, rate] : entry["bytes_per_second"].object()) {
      if (rate.real() <= 0 || rate.real() > kFastestRate) throw util::FormatError("it has no speed for " + copy);
      usual.bytes_per_second[copy] = rate.real();
    }
    if (usual.bytes_per_second.empty()) throw util::FormatError("it has a setup with no speeds");
  }
  if (baseline.empty()) throw util::FormatError("it has no setups");
  return baseline;
}

}  // namespace

Baseline medians_of(const std::vector<const Result*>& results) {
  std::map<Setup, std::vector<const Result*>> groups;
  for (const Result* result : results) groups[result->setup].push_back(result);
  Baseline baseline;
  for (const auto& [setup, members] : groups)
    if (Usual usual = usual_among(members); !usual.bytes_per_second.empty()) baseline[setup] = std::move(usual);
  return baseline;
}

Value to_value(const Baseline& baseline) {
  Value setups = Value::Array();
  for (const auto& [setup, usual] : baseline) {
    Value rates = Value::Object();
    for (const auto& [copy, rate] : usual.bytes_per_second) rates.add(copy, std::llround(rate));
    setups.push(Value::Object{{"model", setup.model},
                              {"gpus", setup.gpus},
                              {"size", setup.size},
                              {"rounds", setup.rounds},
                              {"peers", setup.peers},
                              {"nodes", usual.nodes},
                              {"bytes_per_second", std::move(rates)}});
  }
  return setups;
}

std::string to_file_text(const Baseline& baseline) {
  return util::to_json(Value::Object{{"schema", 1}, {"kind", kKind}, {"setups", to_value(baseline)}}) + "\n";
}

Baseline load_baseline(const util::Path& file) {
  const std::string text = util::with_plain_encoding(util::read_file(file), file.string());
  try {
    return baseline_in(util::parse_json(text));
  } catch (const util::FormatError& error) {
    throw util::Error(error.within(file.string()).what(), "`gfxstack selftest report --write-baseline` writes one");
  }
}

}  // namespace gfxstack::selftest
