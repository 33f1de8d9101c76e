#include "commands/fit/cache.hpp"

#include <algorithm>

namespace gfxstack::fit {
namespace {

using model_files::Attention;

Count in_whole_blocks(Count tokens, const CacheRules& rules) { return divided_up(tokens, rules.block) * rules.block; }

}  // namespace

Count cached_values(const Attention& attention, const CacheRules& rules) {
  if (attention.form == Attention::Form::compressed)
    return attention.key_size * (rules.expands_latent && attention.compression == 0 ? 2 : 1);
  if (attention.form == Attention::Form::latent && !rules.expands_latent)
    return attention.latent_rank + attention.rotary_size;
  return divided_up(attention.kv_heads, rules.head_divisor) * (attention.key_size + attention.value_size);
}

Count cached_tokens(const Attention& attention, Count context, const CacheRules& rules) {
  return in_whole_blocks(attention.window > 0 ? std::min(context, attention.window + rules.beyond_window) : context,
                         rules);
}

double cache_bytes(const model_files::Layer& layer, Count context, const CacheRules& rules) {
  if (!layer.attention || layer.attention->shares_cache) return 0;
  const Attention& attention = *layer.attention;
  const Count indexed = in_whole_blocks(context / std::max<Count>(attention.compression, 1), rules);
  const Count entries = cached_tokens(attention, context, rules) + (attention.compression > 0 ? indexed : 0);
  const Count index_copies = rules.index_has_values && attention.form == Attention::Form::plain ? 2 : 1;
  return real(entries * cached_values(attention, rules)) * rules.value_bytes +
         real(index_copies * indexed * attention.indexer.size) * rules.index_bytes;
}

double state_bytes(const model_files::Layer& layer, double convolution_value_bytes) {
  if (const auto& recurrence = layer.recurrence)
    return real(recurrence->state_values()) * kFloatBytes +
           real(recurrence->channels() * (recurrence->kernel - 1)) * convolution_value_bytes;
  if (!layer.attention) return 0;
  // A compressor holds the vectors and the scores of the tokens that it has yet to merge.
  const Attention& attention = *layer.attention;
  const Count overlap = attention.compressor_overlap();
  return real(2 * overlap * attention.compression * overlap * (attention.key_size + attention.indexer.size)) *
         kFloatBytes;
}

}  // namespace gfxstack::fit
