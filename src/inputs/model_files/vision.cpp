#include "inputs/model_files/vision.hpp"

#include "inputs/model_files/settings.hpp"

namespace gfxstack::model_files {
namespace {

using util::Value;

constexpr Count kLargestImage = 1U << 14U;

struct Tower {
  Tower() = default;
  Tower(const Value& config, Count usual_hidden, Count usual_layers, Count usual_patch) {
    const Settings settings({&config});
    hidden = settings.number({"hidden_size"}, kLargestHidden, usual_hidden);
    width = settings.number({"intermediate_size"}, kLargestWidth, 4 * usual_hidden);
    layers = settings.number({"num_hidden_layers"}, kMostLayers, usual_layers);
    const Count patch = settings.number({"patch_size"}, 256, usual_patch);
    const Count across = settings.number({"image_size"}, kLargestImage, 224) / patch;
    patch_embedding = hidden * 3 * patch * patch;
    positions = hidden * across * across;
  }

  Count biased_feed_forward() const { return 2 * hidden * width + width + hidden; }
  Count biased_attention() const { return 4 * hidden * (hidden + 1); }
  Count biased_layers() const { return layers * (biased_attention() + biased_feed_forward() + 4 * hidden); }

  Count hidden = 0;
  Count width = 0;
  Count layers = 0;
  Count patch_embedding = 0;
  Count positions = 0;
};

bool is_on(const Value& flag, bool otherwise) { return flag.is_null() ? otherwise : flag.flag(); }

Count projector(const Tower& tower, Count text_hidden, bool has_bias) {
  return (tower.hidden + text_hidden + (has_bias ? 2 : 0)) * text_hidden;
}

Count gemma3(const Value& config, Count text_hidden) {
  const Tower siglip(config["vision_config"], 768, 12, 16);
  const Count head = siglip.biased_attention() + siglip.biased_feed_forward() + 3 * siglip.hidden;
  return siglip.patch_embedding + siglip.positions + 3 * siglip.hidden + siglip.biased_layers() +
         (is_on(config["vision_config"]["vision_use_head"], true) ? head : 0) + siglip.hidden * (text_hidden + 1);
}

Count llava(const Value& config, Count text_hidden) {
  const Tower clip(config["vision_config"], 768, 12, 32);
  return clip.patch_embedding + clip.positions + 6 * clip.hidden + clip.biased_layers() +
         projector(clip, text_hidden, is_on(config["multimodal_projector_bias"], true));
}

Count mistral3(const Value& config, Count text_hidden) {
  const Tower pixtral(config["vision_config"], 1024, 24, 16);
  const Count merged = Settings({&config}).number({"spatial_merge_size"}, 16, 2) * pixtral.hidden;
  return pixtral.patch_embedding + 2 * pixtral.hidden +
         pixtral.layers * pixtral.hidden * (4 * pixtral.hidden + 3 * pixtral.width + 2) + merged * merged +
         projector(pixtral, text_hidden, config["multimodal_projector_bias"].flag());
}

// Two layers with biases, from several neighbouring patches to one token.
Count patch_merger(Count merged, Count text_hidden) { return (merged + 1) * (merged + text_hidden); }

Count qwen3_vl(const Value& config, Count text_hidden) {
  const Value& vision = config["vision_config"];
  const Settings settings({&vision});
  Tower tower(vision, 1152, 27, 16);
  tower.layers = settings.number({"depth"}, kMostLayers, 27);
  const Count side = settings.number({"spatial_merge_size"}, 16, 2);
  const Count merged = side * side * tower.hidden;
  const Count deep_mergers = vision["deepstack_visual_indexes"].array().size();
  return tower.patch_embedding * settings.number({"temporal_patch_size"}, 16, 2) +
         tower.hidden * (settings.number({"num_position_embeddings"}, 1U << 20U, 2304) + 3) + tower.biased_layers() +
         patch_merger(merged, text_hidden) + deep_mergers * (2 * merged + patch_merger(merged, text_hidden));
}

Count kimi_k25(const Value& config, Count text_hidden) {
  const Settings settings({&config["vision_config"]});
  Tower tower;
  tower.hidden = settings.number({"vt_hidden_size"}, kLargestHidden, 1152);
  tower.width = settings.number({"vt_intermediate_size"}, kLargestWidth, 4304);
  tower.layers = settings.number({"vt_num_hidden_layers"}, kMostLayers, 27);
  const Count patch = settings.number({"patch_size"}, 256, 14);
  const Count positions = settings.number({"init_pos_emb_height"}, kLargestImage, 64) *
                          settings.number({"init_pos_emb_width"}, kLargestImage, 64);
  return tower.hidden * (3 * patch * patch + positions + 5) + tower.biased_layers() +
         patch_merger(4 * tower.hidden, text_hidden);
}

}  // namespace

std::optional<Count> vision_parameters(const Value& config, Count text_hidden) {
  const std::string& type = config["model_type"].string();
  const std::string& tower = config["vision_config"]["model_type"].string();
  if (type == "gemma3") return gemma3(config, text_hidden);
  if (type == "llava" && tower == "clip_vision_model") return llava(config, text_hidden);
  if (type == "mistral3" && tower == "pixtral") return mistral3(config, text_hidden);
  if (type == "qwen3_vl" || type == "qwen3_vl_moe") return qwen3_vl(config, text_hidden);
  if (type == "kimi_k25") return kimi_k25(config, text_hidden);
  return std::nullopt;
}

}  // namespace gfxstack::model_files
