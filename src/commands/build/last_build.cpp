#include "commands/build/last_build.hpp"

#include "inputs/engine/image_store.hpp"

namespace gfxstack::build {
namespace {

// Docker with containerd's store takes no bare id.
std::optional<std::string> name_in(const engine::ImageStore& store, const std::string& id) {
  const std::string name = store.transport() == engine::Transport::docker ? "sha256:" + id : id;
  return store.find(name) ? std::optional(name) : std::nullopt;
}

}  // namespace

std::optional<std::string> LastBuild::recall() const {
  const std::optional<std::string> id = cache_.load(key_);
  return id && name_in(engine::ImageStore::of_engine(engine_name_), *id) ? id : std::nullopt;
}

std::optional<std::string> location_in_engine(const engine::Engine& engine, const std::string& id) {
  const auto store =
      engine.kind() == engine::Kind::docker ? engine::ImageStore::docker() : engine::ImageStore::containers();
  const std::optional<std::string> name = store ? name_in(*store, id) : std::nullopt;
  return name ? std::optional(store->location_of(*name)) : std::nullopt;
}

}  // namespace gfxstack::build
