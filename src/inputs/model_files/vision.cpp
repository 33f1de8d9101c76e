#include "inputs/model_files/vision.hpp"

#include <fmt/core.h>

#include "base/util/lists.hpp"
#include "inputs/model_files/formula.hpp"
#include "inputs/model_files/settings.hpp"

namespace gfxstack::model_files {
namespace {

using util::Value;

constexpr double kLargestTower = 1e13;

// A switch counts as 0 or 1, and a list as its length.
double number_in(const Value& value, const std::string& path) {
  if (value.is_bool()) return value.flag() ? 1 : 0;
  if (value.is_array()) return static_cast<double>(value.array().size());
  if ((!value.is_integer() && !value.is_real()) || value.real() < 0 || value.real() > kLargestWidth)
    throw util::FormatError(fmt::format("{} must be a number up to {}", path, kLargestWidth));
  return value.real();
}

// `source` lists the paths that may hold a size, and ends with its default.
double size_from(const Value::Array& source, const Value& config, const Variables& known) {
  for (std::size_t i = 0; i + 1 < source.size(); ++i)
    if (const Value& value = value_at(config, source[i].string()); !value.is_null())
      return number_in(value, source[i].string());
  if (source.empty()) return 0;
  return source.back().is_string() ? evaluate(source.back().string(), known) : source.back().real();
}

Count tower_parameters(const Value& tower, const Value& blocks, const Value& config, Count text_hidden) {
  Variables sizes{{"text", static_cast<double>(text_hidden)}};
  for (const auto& [name, source] : tower["sizes"].object()) sizes[name] = size_from(source.array(), config, sizes);
  for (const auto& [name, formula] : blocks.object()) sizes[name] = evaluate(formula.string(), sizes);
  double sum = 0;
  for (const auto& [name, formula] : tower["parts"].object()) sum += evaluate(formula.string(), sizes);
  if (sum > kLargestTower) throw util::FormatError("its vision tower is absurdly large");
  return static_cast<Count>(sum);
}

}  // namespace

std::optional<Count> vision_parameters(const Value& config, Count text_hidden, const Value& towers) {
  const Value& vision = config["vision_config"];
  if (!config["audio_config"].is_null()) return std::nullopt;
  for (const auto& [name, tower] : towers["towers"].object()) {
    if (!util::has(tower["models"].strings(), config["model_type"].string())) continue;
    if (!tower["type"].is_null() && tower["type"].string() != vision["model_type"].string()) continue;
    return vision.is_null() && tower["optional"].flag()
               ? 0
               : tower_parameters(tower, towers["blocks"], config, text_hidden);
  }
  return std::nullopt;
}

}  // namespace gfxstack::model_files
