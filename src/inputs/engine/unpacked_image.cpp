#include "inputs/engine/unpacked_image.hpp"

#include <unistd.h>

#include <algorithm>

#include "base/codec/base64.hpp"
#include "base/codec/digest.hpp"
#include "base/util/text.hpp"

namespace gfxstack::engine {
namespace {

bool is_readable(const util::Path& path) { return access(path.c_str(), R_OK) == 0; }

// Returns the folders of the layers, the lowest first. Each is ROOT/DRIVER/ID/diff.
std::vector<util::Path> layer_folders(const util::Value& places) {
  std::vector<util::Path> folders{places["UpperDir"].string()};
  for (const std::string_view lower : util::split(places["LowerDir"].string(), ":")) folders.emplace_back(lower);
  std::ranges::reverse(folders);
  return folders;
}

}  // namespace

std::optional<UnpackedImage> find_unpacked_image(Kind engine, const std::string& id, const util::Value& driver) {
  const bool is_docker = engine == Kind::docker;
  if (driver["Name"].string() != (is_docker ? "overlay2" : "overlay")) return std::nullopt;
  const std::vector<util::Path> folders = layer_folders(driver["Data"]);
  const util::Path root = folders.back().parent_path().parent_path().parent_path();
  const util::Path config = is_docker ? root / "image/overlay2/imagedb/content/sha256" / codec::digest_hex(id)
                                      : root / "overlay-images" / codec::digest_hex(id) / ("=" + codec::to_base64(id));
  if (!root.is_absolute() || !is_readable(config)) return std::nullopt;
  UnpackedImage image{.config = util::read_file(config)};
  if (codec::digest_of(image.config, id) != id) return std::nullopt;
  const std::vector<std::string> digests = util::parse_json(image.config)["rootfs"]["diff_ids"].strings();
  if (digests.size() != folders.size() || !std::ranges::all_of(digests, codec::is_digest)) return std::nullopt;

  std::string chain;  // Docker names a layer by the OCI specification's chain id
  for (std::size_t i = 0; i < folders.size(); ++i) {
    chain = i == 0 ? digests[i] : codec::digest_of(chain.append(" ").append(digests[i]));
    const util::Path headers =
        is_docker ? root / "image/overlay2/layerdb/sha256" / codec::digest_hex(chain) / "tar-split.json.gz"
                  : root / "overlay-layers" / (folders[i].parent_path().filename().string() + ".tar-split.gz");
    if (!is_readable(headers)) return std::nullopt;
    image.layers.push_back({folders[i], headers});
  }
  return image;
}

}  // namespace gfxstack::engine
