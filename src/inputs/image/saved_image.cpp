#include "inputs/image/saved_image.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "base/util/names.hpp"
#include "base/util/text.hpp"
#include "inputs/image/archive_reader.hpp"

namespace gfxstack::image {
namespace {

using util::FormatError;
using util::Value;

std::string require_document(Members& members, const std::string& name) {
  std::optional<std::string> document = members.document(name);
  if (!document) throw FormatError(name + " is missing from it");
  return std::move(*document);
}

class LayoutStore final : public BlobStore {
 public:
  explicit LayoutStore(Members& members) : members_(members) {}

  std::string document(const Descriptor& descriptor) override {
    return require_document(members_, name_of(descriptor));
  }
  Layer layer(const Descriptor& descriptor) override {
    return members_.layer(name_of(descriptor), descriptor.digest, DigestOf::stored, descriptor.size);
  }

 private:
  static std::string name_of(const Descriptor& blob) { return "blobs/" + util::replace_all(blob.digest, ":", "/"); }

  Members& members_;
};

const Value& choose_docker_image(const Value& images, const std::string& wanted) {
  std::vector<std::string> names;
  for (const Value& image : images.array()) {
    for (const std::string& name : image["RepoTags"].strings()) {
      if (!wanted.empty() && names_image(name, wanted)) return image;
      names.push_back(name);
    }
  }
  if (!wanted.empty())
    throw util::Error(fmt::format("it has no image named '{}'", wanted), "it has " + util::join(names, ", "));
  if (images.array().empty()) throw FormatError("its manifest.json lists no image");
  if (images.array().size() > 1)
    throw util::Error("it holds several images", "add :NAME to choose one of " + util::join(names, ", "));
  return images.array()[0];
}

bool is_hex_digest(std::string_view text) { return codec::is_digest("sha256:" + std::string(text)); }

Artifact read_docker_image(Members& members, const Choice& choice) {
  const Value images = util::parse_json(require_document(members, "manifest.json"));
  const Value& image = choose_docker_image(images, choice.name);

  const std::string config_name = member_name(image["Config"].string());
  const std::string config_text = require_document(members, config_name);
  const std::string_view stem = codec::digest_hex(util::base_name(config_name)).substr(0, 64);
  Artifact artifact{.digest = is_hex_digest(stem) ? "sha256:" + std::string(stem) : codec::digest_of(config_text)};
  const Value config = parse_verified(config_text, artifact.digest);

  const std::vector<std::string> names = image["Layers"].strings();
  const std::vector<std::string> inflated_digests = config["rootfs"]["diff_ids"].strings();
  require_few_layers(names.size());
  if (names.size() != inflated_digests.size() || !std::ranges::all_of(inflated_digests, codec::is_digest))
    throw FormatError("its manifest and its configuration disagree about the layers");
  for (std::size_t i = 0; i < names.size(); ++i) {
    const std::string name = member_name(names[i]);
    const std::string stored = digest_in_name(name);
    artifact.layers.push_back(stored.empty() ? members.layer(name, inflated_digests[i], DigestOf::inflated, {})
                                             : members.layer(name, stored, DigestOf::stored, {}));
  }
  apply_config(config, choice, artifact);
  return artifact;
}

}  // namespace

Artifact read_saved_image(Members& members, SavedFormat format, const Choice& choice) {
  const std::optional<std::string> index = members.document("index.json");
  // Beside Docker's own manifest, the index may list platforms whose blobs were not saved.
  const bool has_docker_manifest = members.document("manifest.json").has_value();
  if (index && (!has_docker_manifest || format == SavedFormat::oci || !choice.platform.empty())) {
    LayoutStore store(members);
    Artifact artifact = read_oci_image(*index, codec::digest_of(*index), store, choice);
    artifact.source = "oci";
    return artifact;
  }
  if (!has_docker_manifest) throw FormatError("it has neither index.json nor manifest.json, so it is no whole image");
  Artifact artifact = read_docker_image(members, choice);
  artifact.source = "docker";
  return artifact;
}

bool starts_saved_image(util::Bytes tar_head) {
  bool seen = false;
  try {
    util::Input input(tar_head);
    ArchiveReader reader(input, ArchiveReader::Format::tar);
    while (const std::optional<Entry> entry = reader.next()) {
      if (entry->type != EntryType::file) continue;
      const std::string name = member_name(entry->path);
      if (name == "oci-layout" || !digest_in_name(name).empty() || is_hex_digest(codec::digest_hex(name).substr(0, 64)))
        return true;
      // These prove nothing: other archives have them too.
      if (name != "manifest.json" && name != "index.json" && name != "repositories") return false;
      seen = true;
    }
    return false;
  } catch (const FormatError&) {
    return seen;  // the head ended, as it had to
  }
}

std::string member_name(std::string_view path) { return util::join(util::names_in_path(path), "/"); }

std::string digest_in_name(std::string_view name) {
  constexpr std::string_view kFolder = "blobs/";
  if (!name.starts_with(kFolder)) return "";
  std::string digest = util::replace_all(name.substr(kFolder.size()), "/", ":");
  return codec::is_digest(digest) ? digest : "";
}

}  // namespace gfxstack::image
