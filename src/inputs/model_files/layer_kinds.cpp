#include "inputs/model_files/layer_kinds.hpp"

#include <fmt/core.h>

#include "base/util/lists.hpp"
#include "base/util/text.hpp"

namespace gfxstack::model_files {
namespace {

using util::Value;
using Words = std::vector<std::string>;

// Returns no words if the key is missing. A list may go on with the layers that predict further tokens.
Words word_for_each_layer(const Settings& settings, std::string_view key, std::size_t layers) {
  const Words words = words_in(settings[{key}]);
  if (!words.empty() && words.size() < layers)
    throw util::FormatError(fmt::format("{} does not have one item for each layer", key));
  return words;
}

// Reads a list of layers' numbers, which may also be a text with commas.
bool lists_layer(const Value& list, std::size_t number) {
  if (list.is_string()) return util::has(util::split(list.string(), ", "), std::to_string(number));
  return std::ranges::any_of(list.array(), [&](const Value& item) { return std::cmp_equal(item.integer(), number); });
}

// Returns the kind of a layer where the configuration has no layer_types.
std::string usual_kind(const Settings& settings, const Value& family, std::size_t index) {
  const std::string other = family["others"].is_null() ? "sliding_attention" : family["others"].string();
  if (const Value& full = settings[{"full_attn_layers"}]; !full.is_null())
    return lists_layer(full, index + 1) ? "full_attention" : other;
  if (family["lists_layers"].flag()) throw util::FormatError("layer_types is missing");
  if (const Count usual = Settings({&family}).number({"full_every"}, kMostLayers); usual > 0) {
    const Count every = settings.number({"sliding_window_pattern", "full_attention_interval"}, kMostLayers, usual);
    return (index + 1) % every == 0 ? "full_attention" : other;
  }
  const bool is_early =
      family["slides"].string() == "late" && index < settings.number({"max_window_layers"}, kMostLayers);
  return (family["slides"].is_null() && family["others"].is_null()) || is_early ? "full_attention" : other;
}

bool usually_has_experts(const Settings& settings, std::size_t index) {
  if (const Value& listed = settings[{"moe_layers"}]; !listed.is_null()) return lists_layer(listed, index);
  return index >= settings.number({"first_k_dense_replace"}, kMostLayers) &&
         (index + 1) % settings.number({"decoder_sparse_step"}, kMostLayers, 1) == 0 &&
         !lists_layer(settings[{"mlp_only_layers"}], index);
}

bool usually_has_indexer(const Settings& settings, std::size_t index) {
  const Count offset = settings.number_of_layer("index_skip_topk_offset", index, kMostLayers, 2);
  return index < offset || (index + 1 - offset) % settings.number({"index_topk_freq"}, kMostLayers, 1) == 0;
}

}  // namespace

std::vector<LayerKind> layer_kinds(const Settings& settings, const Value& family) {
  const bool is_one_part = family["one_part_each"].flag();
  const std::size_t count = is_one_part ? words_in(settings[{"layer_types"}]).size()
                                        : settings.required({"num_hidden_layers", "n_layer"}, kMostLayers);
  if (count == 0 || count > kMostLayers) throw util::FormatError("its list of layers is missing or too long");
  const Words names = word_for_each_layer(settings, "layer_types", count);
  const Words feed_forward = word_for_each_layer(settings, "mlp_layer_types", count);
  const Words indexers = word_for_each_layer(settings, "indexer_types", count);
  const bool has_experts =
      family["experts"].is_string() ? settings.flag(family["experts"].string()) : family["experts"].flag();

  std::vector<LayerKind> kinds(count);
  for (std::size_t i = 0; i < count; ++i) {
    LayerKind& kind = kinds[i];
    kind.name = names.empty() ? usual_kind(settings, family, i) : names[i];
    if (const Value& ours = family["kinds"][kind.name]; !ours.is_null()) kind.name = ours.string();
    if (is_one_part)
      kind.has_experts = kind.name == "moe";
    else if (has_experts)
      kind.has_experts = feed_forward.empty() ? usually_has_experts(settings, i)
                                              : feed_forward[i] != "dense" && feed_forward[i] != "0";
    kind.has_own_indexer =
        indexers.empty() ? usually_has_indexer(settings, i) : indexers[i] != "shared" && indexers[i] != "S";
  }
  if (family["last_is_full"].flag()) kinds.back().name = "full_attention";
  return kinds;
}

}  // namespace gfxstack::model_files
