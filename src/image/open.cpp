#include "image/open.hpp"

#include "image/folder.hpp"
#include "image/local_file.hpp"
#include "image/registry.hpp"
#include "image/saved_image.hpp"

namespace gfxstack::image {
namespace {

namespace fs = std::filesystem;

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

Artifact open_named(const std::string& name, const OpenOptions& options, LayerSink& sink) {
  if (name == "-" || path_exists(name)) return open_path(name, {.platform = options.platform}, sink);

  if (name.starts_with("docker://")) return open_registry_image(Reference::parse(name.substr(9)), options);

  const std::size_t colon = name.find(':');
  const std::string transport = colon == std::string::npos ? "" : name.substr(0, colon);
  const auto [path, image] = split_path_and_name(name.substr(colon + 1));
  const Choice choice{.platform = options.platform, .name = image};
  if (transport == "oci") return open_layout(path, choice);
  if (transport == "oci-archive") return open_local_file(path, SavedFormat::oci, choice, sink);
  if (transport == "docker-archive") return open_local_file(path, SavedFormat::docker, choice, sink);
  throw util::Error("there is no such file or folder");
}

}  // namespace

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
