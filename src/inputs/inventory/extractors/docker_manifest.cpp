// The manifest.json of a Docker archive, with an "image" for each that it lists. It shows that a tarball is an image.

#include "base/util/text.hpp"
#include "base/util/value.hpp"
#include "inputs/inventory/extractor.hpp"

namespace gfxstack::inventory {

extern const Extractor docker_manifest{
    .wants = [](std::string_view name,
                util::Bytes head) { return name == "manifest.json" && util::trim(head).starts_with('['); },
    .extract =
        [](std::string_view /*name*/, const util::Content& content, Facts& facts) {
          const util::Value images = util::parse_json(content.input.read(image::kLargestDocument));
          for (const util::Value& image : images.array())
            if (image["Config"].is_string() && image["Layers"].is_array())
              facts.settings.push_back({"image", image["Config"].string()});
        },
};

}  // namespace gfxstack::inventory
