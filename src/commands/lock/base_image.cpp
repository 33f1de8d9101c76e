#include "commands/lock/base_image.hpp"

#include "base/util/text.hpp"
#include "inputs/image/manifest.hpp"
#include "inputs/image/registry.hpp"

namespace gfxstack::lock {
std::string pinned_name(const std::string& name, const std::string& digest) {
  const image::Reference reference = image::Reference::parse(name);
  return reference.registry + "/" + reference.repository + (reference.tag.empty() ? "" : ":" + reference.tag) + "@" +
         digest;
}

std::string BaseImages::local_id(const std::string& name) const {
  for (const engine::ImageStore& store : stores_)
    if (const std::optional<std::string> id = store.find(name)) return *id;
  return "";
}

BasePin BaseImages::pin(const std::string& name) const {
  const image::Reference reference = image::Reference::parse(name);
  if (!reference.digest.empty()) return {.digest = reference.digest};
  const std::string id = local_id(name);
  // That is how engines name what was built here.
  if (name.starts_with("localhost/")) {
    if (id.empty()) throw BaseUnavailable("no engine on this machine has the base " + name);
    return {.id = id};
  }
  try {
    const image::Artifact remote = image::open_registry_image(reference, options_);
    if (id.empty() || id == remote.id || id == remote.digest || id == remote.index_digest)
      return {.digest = remote.digest};
  } catch (const util::Error& error) {
    if (id.empty()) throw BaseUnavailable("cannot pin the base " + name + ": " + error.what(), error.help());
  }
  return {.id = id};
}

std::optional<image::Config> BaseImages::config_of(const std::string& name, const std::string& digest) const {
  const std::string exact = digest.empty() ? name : pinned_name(name, digest);
  for (const engine::ImageStore& store : stores_)
    if (const std::optional<util::Value> settings = store.settings_of(exact)) return image::config_of(*settings);
  if (digest.empty() && !util::contains(name, "@")) return std::nullopt;
  try {
    return image::open_registry_image(image::Reference::parse(exact), options_).config;
  } catch (const util::Error&) {
    return std::nullopt;
  }
}

BaseFacts BaseImages::read(const std::string& name, const BasePin& pin, const std::string& prefix,
                           const data::DataFiles& data) const {
  std::string location;
  if (!pin.digest.empty())
    location = engine::Location{engine::Transport::registry, pinned_name(name, pin.digest)}.text();
  for (const engine::ImageStore& store : stores_)
    if (location.empty() && store.find(name) == pin.id) location = store.location_of(name);
  const gpu::Table table(data);
  inventory::Progress unwatched;
  try {
    return facts_of(*inventory::take_inventory({location}, options_, {table, binary::Reading::quick}, unwatched),
                    prefix);
  } catch (const util::Error& error) {
    throw BaseUnavailable(std::string("cannot read the base ") + error.what(), error.help());
  }
}

}  // namespace gfxstack::lock
