#include "launch/runnable.hpp"

#include <filesystem>

#include "engine/image_store.hpp"
#include "image/archive_reader.hpp"
#include "util/error.hpp"
#include "util/interrupt.hpp"
#include "util/process.hpp"
#include "util/text.hpp"

namespace gfxstack::launch {
namespace {

namespace fs = std::filesystem;
using engine::Runner;
using Names = std::vector<std::string>;

bool take_prefix(std::string& text, std::string_view prefix) {
  if (!text.starts_with(prefix)) return false;
  text.erase(0, prefix.size());
  return true;
}

bool has_image(const std::string& engine, const std::string& name) {
  return util::find_program(engine) && engine::ImageStore::of_engine(engine).find(name);
}

Runner choose(const std::optional<std::string>& wanted, const Names& candidates, const std::string& otherwise) {
  if (wanted) return Runner::probe(*wanted);
  const std::optional<Runner> found = Runner::first_of(candidates);
  return found ? *found : Runner::probe(otherwise);
}

// Both kinds of archive start with their blobs, so only the end tells them apart.
bool is_docker_archive(const std::string& path) {
  const util::File file = util::File::open(path);
  std::string ends(std::min<std::uint64_t>(file.size(), 1U << 18U), '\0');
  file.read_at(file.size() - ends.size(), ends);
  return !util::contains(ends, "oci-layout") || util::contains(ends, "manifest.json");
}

Runnable from_file(std::string name, const std::string& location, const std::optional<std::string>& wanted) {
  std::error_code ignored;
  if (fs::exists(name + "/oci-layout", ignored))
    name.insert(0, "oci:");
  else if (fs::is_regular_file(name, ignored) &&
           image::starts_tar(util::source_of(util::File::open(name))->head(image::kTarBlock)))
    name.insert(0, is_docker_archive(name) ? "docker-archive:" : "oci-archive:");
  const bool has_layers =
      name.starts_with("oci:") || name.starts_with("oci-archive:") || name.starts_with("docker-archive:");
  Runnable found{.runner = has_layers ? choose(wanted, {"podman", "apptainer", "singularity", "docker"}, "podman")
                                      : choose(wanted, {"apptainer", "singularity"}, "apptainer"),
                 .name = name,
                 .location = location};
  if (!has_layers && !found.runner.is_apptainer())
    found.obstacle = "only Apptainer starts a SIF or a folder: pass --engine apptainer";
  else if (found.runner.name == "docker")
    found.obstacle =
        "docker starts only images that it holds: skopeo copy " + util::shell_quote(name) + " docker-daemon:NAME:TAG";
  return found;
}

}  // namespace

Runnable find_runnable(const std::string& image, const std::optional<std::string>& wanted_engine) {
  if (image.empty() || image.starts_with('-')) throw util::Error("'" + image + "' is not the name of an image");
  std::string name = image;
  std::error_code ignored;
  if (fs::exists(name, ignored) || take_prefix(name, "sif:") || name.ends_with(".sif") || name.starts_with("oci:") ||
      name.starts_with("oci-archive:") || name.starts_with("docker-archive:"))
    return from_file(name, image, wanted_engine);

  std::string holder = take_prefix(name, "docker-daemon:")        ? "docker"
                       : take_prefix(name, "containers-storage:") ? "podman"
                                                                  : "";
  take_prefix(name, "docker://");
  if (name.empty() || name.starts_with('-')) throw util::Error("'" + image + "' is not the name of an image");
  for (const std::string& engine : wanted_engine ? Names{*wanted_engine} : Names{"podman", "docker"})
    if (holder.empty() && (engine == "podman" || engine == "docker") && has_image(engine, name)) holder = engine;

  Runnable found{.runner = choose(wanted_engine, holder.empty() ? Runner::names() : Names{holder},
                                  holder.empty() ? "docker" : holder),
                 .name = name};
  if (found.runner.is_apptainer()) {
    const bool has_scheme = util::contains(name, "://");
    found.name = found.location = holder == "docker" ? "docker-daemon:" + name : has_scheme ? name : "docker://" + name;
    found.is_here = holder == "docker";
    if (holder == "podman") found.obstacle = "Apptainer cannot read Podman's images: save it with `podman save`";
  } else {
    found.location = (found.runner.name == "docker" ? "docker-daemon:" : "containers-storage:") + name;
    found.is_here = has_image(found.runner.name, name);
  }
  return found;
}

}  // namespace gfxstack::launch
