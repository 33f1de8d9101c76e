#include "inputs/image/open.hpp"

#include "base/util/text.hpp"
#include "inputs/engine/location.hpp"
#include "inputs/image/engine_image.hpp"
#include "inputs/image/folder.hpp"
#include "inputs/image/local_file.hpp"
#include "inputs/image/registry.hpp"
#include "inputs/image/saved_image.hpp"

namespace gfxstack::image {
namespace {

namespace fs = std::filesystem;
using engine::Transport;

bool path_exists(const std::string& path) {
  std::error_code ignored;
  return fs::exists(path, ignored);
}

Artifact open_layout(const std::string& folder, const Choice& choice) {
  if (!fs::is_directory(folder)) throw util::Error("there is no such folder");
  return read_saved_image(*members_of_folder(folder), SavedFormat::oci, choice);
}

// PATH[:NAME], where either may hold colons: the path is the longest start that exists.
std::pair<std::string, std::string> split_path_and_name(const std::string& text) {
  if (path_exists(text)) return {text, ""};
  for (std::size_t colon = text.rfind(':'); colon != std::string::npos && colon > 0; colon = text.rfind(':', colon - 1))
    if (path_exists(text.substr(0, colon))) return {text.substr(0, colon), text.substr(colon + 1)};
  return {text, ""};
}

Artifact open_path(const std::string& path, const Choice& choice, LayerSink& sink) {
  if (path == "-" || !fs::is_directory(path)) return open_local_file(path, std::nullopt, choice, sink);
  return path_exists(path + "/oci-layout") ? open_layout(path, choice) : open_folder(path);
}

Artifact open_in_docker(const std::string& name, const OpenOptions& options, LayerSink& sink) {
  const auto store = engine::ImageStore::docker();
  if (!store) throw util::Error("docker is not installed");
  return open_engine_image(*store, store->id_of(name), options, sink);
}

// [DRIVER@ROOT+RUNROOT]NAME, where the part in brackets may be left out.
Artifact open_in_containers_storage(const std::string& text, const OpenOptions& options, LayerSink& sink) {
  const std::string location = text.starts_with('[') ? text.substr(0, text.find(']') + 1) : "";
  const auto store = engine::ImageStore::containers(location);
  if (!store)
    throw util::Error(location.empty() ? "none of podman, buildah and skopeo is installed"
                                       : "a store named in brackets needs skopeo, which is not installed");
  return open_engine_image(*store, store->id_of(text.substr(location.size())), options, sink);
}

Artifact open_bare_name(const std::string& name, const OpenOptions& options, LayerSink& sink) {
  if (looks_like_path(name)) throw util::Error("there is no such file or folder");
  std::vector<std::string> tried;
  // In the order in which `build` chooses an engine, so that what was just built is what is found.
  for (const auto& store : {engine::ImageStore::containers(), engine::ImageStore::docker()}) {
    if (!store) continue;
    std::string id;
    try {
      id = store->id_of(name);
    } catch (const util::Error& error) {
      tried.emplace_back(error.what());
      continue;
    }
    return open_engine_image(*store, id, options, sink);
  }
  if (is_image_id(name)) throw util::Error("no local engine has an image with this id", util::join(tried, "\n"));
  // build/app is a valid name on Docker Hub too, but hardly meant as one where build/ exists.
  if (!util::contains(name, ":") && util::contains(name, "/") && path_exists(name.substr(0, name.find('/'))))
    throw util::Error("there is no such file or folder", "for an image in a registry, write docker://" + name);
  const Reference reference = Reference::parse(name);
  try {
    return open_registry_image(reference, options);
  } catch (const util::Error& error) {
    if (!error.help().empty()) tried.insert(tried.begin(), error.help());
    throw util::Error("it is no file and no local image; as " + reference.text() + ": " + error.what(),
                      util::join(tried, "\n"));
  }
}

Artifact open_named(const std::string& name, const OpenOptions& options, LayerSink& sink) {
  if (name == "-" || path_exists(name))
    return open_path(name, {.platform = options.platform, .spools = options.spools}, sink);

  if (const auto known = options.known_ids.find(name); known != options.known_ids.end())
    return open_engine_image(known->second.store, known->second.id, options, sink);

  const auto [transport, rest] = engine::Location::parse(name);
  if (transport == Transport::registry) return open_registry_image(Reference::parse(rest), options);
  if (transport == Transport::docker) return open_in_docker(rest, options, sink);
  if (transport == Transport::containers) return open_in_containers_storage(rest, options, sink);

  const auto [path, image] = split_path_and_name(rest);
  const Choice choice{.platform = options.platform, .name = image, .spools = options.spools};
  if (transport == Transport::oci_layout) return open_layout(path, choice);
  if (transport == Transport::oci_archive) return open_local_file(path, SavedFormat::oci, choice, sink);
  if (transport == Transport::docker_archive) return open_local_file(path, SavedFormat::docker, choice, sink);
  if (transport == Transport::sif) return open_local_file(path, std::nullopt, choice, sink);
  if (transport == Transport::skopeo_folder)
    throw util::Error("skopeo's dir: form cannot be read", "copy it to oci: with skopeo");
  return open_bare_name(name, options, sink);
}

}  // namespace

std::optional<util::Path> local_path_of(const std::string& name) {
  if (path_exists(name)) return name;
  const auto location = engine::Location::parse(name);
  const std::string path = split_path_and_name(location.name).first;
  return location.is_file() && path_exists(path) ? std::optional(path) : std::nullopt;
}

std::map<std::string, EngineImage> ids_in_engines(const std::vector<std::string>& names) {
  std::map<std::string, EngineImage> images;
  bool takes_bare_names = true;  // Only the first engine that is installed is asked first for those.
  for (const auto& store : {engine::ImageStore::containers(), engine::ImageStore::docker()}) {
    if (!store) continue;
    std::vector<std::string> given;
    std::vector<std::string> asked;
    for (const std::string& name : names) {
      const auto [transport, rest] = engine::Location::parse(name);
      const bool is_bare = transport == Transport::none && name != "-" && !looks_like_path(name);
      if (path_exists(name) || (transport != store->transport() && !(is_bare && takes_bare_names))) continue;
      given.push_back(name);
      asked.push_back(rest);
    }
    const std::vector<std::string> ids = asked.empty() ? asked : store->ids_of(asked);
    for (std::size_t i = 0; i < ids.size(); ++i) images.emplace(given[i], EngineImage{*store, ids[i]});
    takes_bare_names = false;
  }
  return images;
}

Artifact open_artifact(const std::string& name, const OpenOptions& options, LayerSink& sink) {
  const std::string shown = name == "-" ? "standard input" : name;
  try {
    Artifact artifact = open_named(name, options, sink);
    artifact.name = shown;
    return artifact;
  } catch (const util::Error& error) {
    throw error.within(shown);
  }
}

}  // namespace gfxstack::image
