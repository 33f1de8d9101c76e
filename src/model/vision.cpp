#include "model/vision.hpp"

#include "model/settings.hpp"

namespace gfxstack::model {
namespace {

using util::Value;

constexpr Count kLargestImage = 1U << 14U;

struct Tower {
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

}  // namespace

std::optional<Count> vision_parameters(const Value& config, Count text_hidden) {
  const std::string& type = config["model_type"].string();
  const std::string& tower = config["vision_config"]["model_type"].string();
  if (type == "gemma3") return gemma3(config, text_hidden);
  if (type == "llava" && tower == "clip_vision_model") return llava(config, text_hidden);
  if (type == "mistral3" && tower == "pixtral") return mistral3(config, text_hidden);
  return std::nullopt;
}

}  // namespace gfxstack::model
