#include "inputs/model_files/precisions.hpp"

#include <regex.h>

#include <algorithm>
#include <functional>
#include <memory>

#include "base/util/lists.hpp"
#include "base/util/text.hpp"

namespace gfxstack::model_files {
namespace {

constexpr std::size_t kMostComparisons = 20'000'000;

// An entry for one expert stands for all experts of its layer.
std::string for_all_experts(std::string entry) {
  constexpr std::string_view kMark = ".experts.";
  const std::size_t mark = entry.find(kMark);
  if (mark == std::string::npos) return entry;
  const std::size_t start = mark + kMark.size();
  const std::size_t digits = std::min(entry.find_first_not_of("0123456789", start), entry.size()) - start;
  return digits == 0 ? entry : entry.replace(start, digits, "0");
}

// A star after the number is taken as it is meant, for that layer and not also for those whose numbers start with it.
std::optional<std::uint64_t> layer_named_in(std::string_view entry) {
  constexpr std::string_view kMark = "layers.";
  const std::size_t mark = entry.find(kMark);
  if (mark == std::string_view::npos || entry.starts_with("re:")) return std::nullopt;
  entry.remove_prefix(mark + kMark.size());
  return util::parse_unsigned(entry.substr(0, entry.find_first_of(".*")));
}

using Matcher = std::function<bool(const std::string& module)>;

// An entry names whole parts of a module's name, perhaps with stars, and so stands for all that lies below it too.
Matcher name_matcher(std::string_view entry) {
  if (const std::size_t layers = entry.find("layers."); layers != std::string_view::npos) entry.remove_prefix(layers);
  if (entry.ends_with(".weight")) entry.remove_suffix(std::string_view(".weight").size());
  return [pattern = "*." + util::join(util::split(entry, "."), ".") + ".*"](const std::string& module) {
    return util::glob_match(pattern, "." + module + "..");
  };
}

// Returns an empty function for an expression that POSIX's syntax lacks, or that could take very long.
Matcher expression_matcher(const std::string& expression) {
  constexpr std::size_t kLongestExpression = 256;
  const std::string posix = util::replace_all(util::replace_all(expression, "\\d", "[0-9]"), "(?:", "(");
  if (posix.size() > kLongestExpression || util::matches_any({"*{*", "*(\\?*", "*\\\\[0-9a-zA-Z]*"}, posix)) return {};
  auto compiled = std::make_unique<regex_t>();
  if (regcomp(compiled.get(), ("^(" + posix + ")").c_str(), REG_EXTENDED | REG_NOSUB) != 0) return {};
  const std::shared_ptr<regex_t> owned(compiled.release(), [](regex_t* done) {
    regfree(done);
    delete done;
  });
  return [owned](const std::string& module) {
    return regexec(owned.get(), module.c_str(), 0, nullptr, 0) == 0 ||
           regexec(owned.get(), ("language_model." + module).c_str(), 0, nullptr, 0) == 0;
  };
}

}  // namespace

Precisions::Precisions(ModuleNames names, std::size_t layers, Usual usual)
    : names_(std::move(names)), usual_(usual), head_(usual.plain), by_layer_(layers) {}

void Precisions::set(const std::string& entry, double bytes_each) {
  const std::string general = for_all_experts(entry);
  if (!not_understood_.empty() || !seen_.emplace(general, bytes_each).second) return;
  if (general.ends_with("lm_head")) head_ = bytes_each;
  if (util::matches_any(names_.never_quantised, util::lower(general))) return;
  const std::optional<std::uint64_t> only_layer = layer_named_in(general);
  comparisons_ += names_.matrices.size() * (only_layer ? 1 : by_layer_.size());
  if (comparisons_ > kMostComparisons) {
    not_understood_ = "so long a list of modules";
    return;
  }
  const Matcher matches = general.starts_with("re:") ? expression_matcher(general.substr(3)) : name_matcher(general);
  // A layer beyond the last one predicts further tokens, and is not loaded.
  bool is_understood = only_layer >= by_layer_.size();
  for (std::size_t layer = 0; matches && layer < by_layer_.size(); ++layer) {
    if (only_layer && only_layer != layer) continue;
    for (const ModuleName& module : names_.matrices) {
      if (!matches("model.layers." + std::to_string(layer) + "." + module.name)) continue;
      by_layer_[layer][{module.part, module.role}] = bytes_each;
      is_understood = true;
    }
  }
  if (!is_understood) not_understood_ = entry;
}

double Precisions::of(std::size_t layer, const Matrix& matrix) const {
  if (matrix.part == Part::router) return usual_.plain;
  if (layer < by_layer_.size())
    for (const std::string& role : matrix.roles)
      if (const auto found = by_layer_[layer].find({matrix.part, role}); found != by_layer_[layer].end())
        return found->second;
  return matrix.part == Part::expert ? usual_.experts : usual_.matrices;
}

}  // namespace gfxstack::model_files
