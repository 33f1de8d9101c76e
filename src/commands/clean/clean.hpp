#pragma once

// `clean` removes what gfxstack has left behind: untagged and refused images in the engines, and its own caches.

#include <cstdint>
#include <string>
#include <vector>

namespace gfxstack::clean {

struct Leftover {
  std::string engine;       // empty for a folder
  std::string name;         // an image's id or name, or the folder's path
  std::uint64_t bytes = 0;  // of a folder
};

// Returns the leftovers in the engine's store. An image that has a name of the user's is never among them.
std::vector<Leftover> leftover_images(const std::string& engine);

// Returns the caches. The work folders of running commands lie beside them, and are not among them.
std::vector<Leftover> cache_folders();

// Throws if that fails, as it does for an image that a container uses.
void remove(const Leftover& leftover);

}  // namespace gfxstack::clean
