#include "inputs/model_files/skipped_modules.hpp"

#include <regex.h>

#include <algorithm>
#include <functional>
#include <memory>
#include <set>

#include "base/util/lists.hpp"
#include "base/util/text.hpp"

namespace gfxstack::model_files {
namespace {

constexpr std::size_t kMostComparisons = 1'000'000;

// The estimate counts these at full precision anyway.
const std::vector<std::string> kNeverQuantised{"*head",    "*lm_head*", "*embed*",  "*norm",    "*norm.*",
                                               "*norm[*]", "*bias",     "*vision*", "*visual*", "*projector*",
                                               "*merge*",  "*audio*",   "*mtp*",    "*eh_proj", "*shared_head*"};

enum class Part { attention, dense, expert, shared, router };

struct ModuleName {
  std::string name;  // below its layer
  Part part;
  std::string role;
};

// Returns the names that transformers gives the matrices of a layer.
const std::vector<ModuleName>& module_names() {
  static const std::vector<ModuleName> kNames = [] {
    using Leaves = std::vector<std::pair<std::string, std::string>>;
    const Leaves attention{{"q_proj", "q"},   {"k_proj", "k"},   {"v_proj", "v"},   {"o_proj", "o"},
                           {"qkv_proj", "q"}, {"q_a_proj", "q"}, {"q_b_proj", "q"}, {"kv_a_proj_with_mqa", "k"},
                           {"kv_b_proj", "k"}};
    const Leaves feed_forward{
        {"gate_proj", "gate"},  {"up_proj", "up"}, {"down_proj", "down"}, {"gate_up_proj", "gate"},
        {"gate_up_proj", "up"}, {"w1", "gate"},    {"w3", "up"},          {"w2", "down"}};
    std::vector<ModuleName> names;
    for (const auto& [leaf, role] : attention) names.push_back({"self_attn." + leaf, Part::attention, role});
    for (const auto& [parent, part] : {std::pair("mlp.", Part::dense),
                                       {"mlp.experts.0.", Part::expert},
                                       {"block_sparse_moe.experts.0.", Part::expert},
                                       {"mlp.shared_expert.", Part::shared},
                                       {"mlp.shared_experts.", Part::shared}})
      for (const auto& [leaf, role] : feed_forward) names.push_back({parent + leaf, part, role});
    for (const char* router : {"mlp.gate", "mlp.router", "mlp.shared_expert_gate", "block_sparse_moe.gate"})
      names.push_back({router, Part::router, "router"});
    return names;
  }();
  return kNames;
}

// One skipped expert stands for all of its layer, which can only make the estimate larger.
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

SkippedModules::SkippedModules(const util::Value& quantization, const Shape& shape)
    : by_layer_(shape.layers.size(), std::vector<bool>(module_names().size())) {
  std::set<std::string> entries;
  for (const char* key :
       {"llm_int8_skip_modules", "modules_to_not_convert", "ignored_layers", "ignore", "exclude", "exclude_modules"})
    for (const std::string& entry : quantization[key].strings()) entries.insert(for_all_experts(entry));
  // GPTQ's table of exceptions skips a module with "-:", and gives it other settings otherwise.
  for (const auto& [pattern, settings] :
       quantization["dynamic"].is_object() ? quantization["dynamic"].object() : util::Value::Object()) {
    if (pattern.starts_with("-:")) entries.insert("re:" + pattern.substr(2));
    if (!pattern.starts_with("-:")) not_understood_ = "dynamic";
  }
  // These list what is quantised, and not what is skipped.
  if (!quantization["modules_in_block_to_quantize"].is_null()) not_understood_ = "modules_in_block_to_quantize";
  for (const auto& [name, group] : quantization["config_groups"].object())
    if (!group["targets"].is_null() && !util::has(group["targets"].strings(), "Linear")) not_understood_ = "targets";
  if (entries.size() * shape.layers.size() > kMostComparisons) not_understood_ = "so long a list of skipped modules";
  for (const std::string& entry : entries)
    if (not_understood_.empty()) add(entry);
}

void SkippedModules::add(const std::string& entry) {
  if (util::matches_any(kNeverQuantised, util::lower(entry))) return;
  const Matcher matches = entry.starts_with("re:") ? expression_matcher(entry.substr(3)) : name_matcher(entry);
  const std::optional<std::uint64_t> only_layer = layer_named_in(entry);
  // A layer beyond the last one predicts further tokens, and is not loaded.
  bool is_understood = only_layer >= by_layer_.size();
  for (std::size_t layer = 0; matches && layer < by_layer_.size(); ++layer) {
    if (only_layer && only_layer != layer) continue;
    for (std::size_t index = 0; index < module_names().size(); ++index) {
      if (!matches("model.layers." + std::to_string(layer) + "." + module_names()[index].name)) continue;
      by_layer_[layer][index] = true;
      is_understood = true;
    }
  }
  if (!is_understood) not_understood_ = entry;
}

bool SkippedModules::has(std::size_t layer_index, const Layer& layer, const Matrix& matrix) const {
  const bool is_attention = matrix.roles[0].size() == 1;
  const Part part = is_attention        ? Part::attention
                    : matrix.is_expert  ? Part::expert
                    : layer.has_experts ? Part::shared
                                        : Part::dense;
  for (std::size_t index = 0; layer_index < by_layer_.size() && index < module_names().size(); ++index) {
    const ModuleName& name = module_names()[index];
    if (by_layer_[layer_index][index] && name.part == part && util::has(matrix.roles, name.role)) return true;
  }
  return false;
}

}  // namespace gfxstack::model_files
