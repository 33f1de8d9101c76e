#pragma once

#include <chrono>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>
#include "base/util/file.hpp"
#include "commands/test/settings.hpp"
#include "domain/catalogue/sites.hpp"
#include "inputs/engine/kind.hpp"

namespace gfxstack::test {

// Where a test runs: in a container of an image or, with no engine, on this machine.
struct Place {
  std::string engine;      // empty for this machine
  std::string image;       // as that engine takes it
  bool is_folder = false;  // a root file system, and not an image
  bool is_chroot = false;  // Buildah cannot make a container here, as `build` has found
  std::string workdir;
  std::vector<catalogue::Bind> binds;
  bool has_network = false;

  // Returns where the container has the folder with the stand-in.
  std::string path_of(const util::Path& kit) const { return engine.empty() ? kit.string() : "/.gfxstack-stand-in"; }

  // Returns a folder that is thrown away afterwards, and in which any user of the container can write.
  std::string work_folder(const util::Path& scratch) const { return engine.empty() ? scratch.string() : "/dev/shm"; }
};

// Runs the supervisor of `kit`, hands over each line that comes out, and removes the container however that ends. It
// returns false if the time ran out. `scratch` is an empty folder.
bool run_supervisor(const Place& place, const util::Path& kit, const util::Path& scratch, std::chrono::seconds limit,
                    const std::function<void(std::string_view)>& on_line);

}  // namespace gfxstack::test
