#include "commands/run/runnable.hpp"

#include <filesystem>

#include "base/util/error.hpp"
#include "base/util/interrupt.hpp"
#include "base/util/process.hpp"
#include "base/util/text.hpp"
#include "inputs/engine/image_store.hpp"
#include "inputs/image/archive_reader.hpp"
#include "inputs/image/saved_image.hpp"

namespace gfxstack::run {
namespace {

namespace fs = std::filesystem;
using engine::Location;
using engine::Runner;
using engine::Transport;
using Names = std::vector<std::string>;

bool has_image(const std::string& engine, const std::string& name) {
  return util::find_program(engine) && engine::ImageStore::of_engine(engine).find(name);
}

Runner choose(const std::optional<std::string>& wanted, const Names& candidates, const std::string& otherwise) {
  if (wanted) return Runner::probe(*wanted);
  const std::optional<Runner> found = Runner::first_of(candidates);
  return found ? *found : Runner::probe(otherwise);
}

bool is_docker_archive(const std::string& path) {
  const auto members = image::members_of_tar(util::source_of(util::File::open(path)), path);
  if (members->document("manifest.json")) return true;
  if (members->document("index.json")) return false;
  throw util::Error(path + " is an archive of files, and not a saved image",
                    "make an image of it with `podman import`, or unpack it and name the folder");
}

Runnable from_file(std::string name, const std::string& location, const std::optional<std::string>& wanted) {
  std::error_code ignored;
  if (fs::exists(name + "/oci-layout", ignored))
    name = Location{Transport::oci_layout, name}.text();
  else if (fs::is_regular_file(name, ignored) &&
           image::starts_tar(util::source_of(util::File::open(name))->head(image::kTarBlock)))
    name = Location{is_docker_archive(name) ? Transport::docker_archive : Transport::oci_archive, name}.text();
  const bool has_layers = Location::parse(name).is_saved_image();
  Runnable found{.runner = has_layers ? choose(wanted, {"podman", "apptainer", "singularity", "docker"}, "podman")
                                      : choose(wanted, {"apptainer", "singularity"}, "apptainer"),
                 .name = name,
                 .location = location};
  if (!has_layers && !found.runner.is_apptainer())
    found.obstacle = "only Apptainer starts a SIF or a folder: pass --engine apptainer";
  else if (found.runner.kind() == engine::Kind::docker)
    found.obstacle =
        "docker starts only images that it holds: skopeo copy " + util::shell_quote(name) + " docker-daemon:NAME:TAG";
  return found;
}

}  // namespace

Runnable find_runnable(const std::string& image, const std::optional<std::string>& wanted_engine) {
  if (image.empty() || image.starts_with('-')) throw util::Error("'" + image + "' is not the name of an image");
  const Location given = Location::parse(image);
  std::error_code ignored;
  if (fs::exists(image, ignored)) return from_file(image, image, wanted_engine);
  if (given.transport == Transport::sif) return from_file(given.name, image, wanted_engine);
  if (given.is_saved_image() || image.ends_with(".sif")) return from_file(image, image, wanted_engine);

  std::string holder = given.transport == Transport::docker ? "docker" : given.is_in_engine() ? "podman" : "";
  const std::string name = given.transport == Transport::skopeo_folder ? image : given.name;
  if (name.empty() || name.starts_with('-')) throw util::Error("'" + image + "' is not the name of an image");
  for (const std::string& engine : wanted_engine ? Names{*wanted_engine} : Names{"podman", "docker"})
    if (holder.empty() && (engine == "podman" || engine == "docker") && has_image(engine, name)) holder = engine;

  Runnable found{.runner = choose(wanted_engine, holder.empty() ? Runner::names() : Names{holder},
                                  holder.empty() ? "docker" : holder),
                 .name = name};
  if (found.runner.is_apptainer()) {
    const bool has_scheme = util::contains(name, "://");
    const Transport from = holder == "docker" ? Transport::docker : has_scheme ? Transport::none : Transport::registry;
    found.name = found.location = Location{from, name}.text();
    found.is_here = holder == "docker";
    if (holder == "podman") found.obstacle = "Apptainer cannot read Podman's images: save it with `podman save`";
  } else {
    found.location = Location{engine::transport_of(found.runner.name), name}.text();
    found.is_here = has_image(found.runner.name, name);
  }
  return found;
}

}  // namespace gfxstack::run
