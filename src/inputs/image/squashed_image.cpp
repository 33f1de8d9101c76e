#include "inputs/image/squashed_image.hpp"

#include <algorithm>

#include "base/util/text.hpp"
#include "base/util/value.hpp"
#include "inputs/image/sif.hpp"
#include "inputs/image/squashfs.hpp"

namespace gfxstack::image {
namespace {

constexpr std::string_view kApptainerFolder = ".singularity.d";

// The others are Apptainer's own, and depend on the host.
bool is_image_script(std::string_view name) {
  return name.ends_with(".sh") && name != "94-appsbase.sh" && name != "95-apps.sh" && name != "99-base.sh" &&
         name != "99-runtimevars.sh";
}

std::string squashed_text_of(const SquashFs& root, const std::string& path) {
  const util::SourcePtr file = root.open(path);
  return file ? file->head(kLargestDocument) : "";
}

void read_apptainer_settings(const SquashFs& root, Config& config) {
  const std::string folder(kApptainerFolder);
  if (const std::string text = squashed_text_of(root, folder + "/labels.json"); !text.empty()) {
    const util::Value labels = util::parse_json(text);
    for (const auto& [name, value] : labels.object())
      if (value.is_string()) config.labels[name] = value.string();
  }
  // Apptainer sets PATH before it sources the scripts, which often extend it.
  config.environment["PATH"] = kDefaultPath;
  for (const std::string& name : root.list(folder + "/env"))
    if (is_image_script(name) &&
        !apply_environment_script(squashed_text_of(root, folder + "/env/" + name), config.environment))
      config.beyond_oci.push_back("the environment script " + name);
  const std::string start_script = squashed_text_of(root, folder + "/startscript");
  const auto is_command = [](std::string_view line) {
    return !util::trim(line).empty() && !util::trim(line).starts_with('#');
  };
  if (std::ranges::any_of(util::split(start_script, "\n"), is_command))
    config.beyond_oci.emplace_back("the start script");
  if (!root.list("scif/apps").empty()) config.beyond_oci.emplace_back("the apps");
}

}  // namespace

Artifact open_squashed_image(util::File file) {
  const util::SourcePtr whole = util::source_of(file.duplicate());
  const bool is_sif = starts_sif(whole->head(64));
  const SifContents contents = is_sif ? read_sif(*whole) : SifContents{.root_size = whole->size()};
  const SquashFs root(std::move(file), contents.root_offset, contents.root_size);

  Artifact artifact{.source = is_sif ? "sif" : "squashfs"};
  artifact.is_image = is_sif || !root.list(std::string(kApptainerFolder)).empty();
  if (artifact.is_image) read_apptainer_settings(root, artifact.config);
  Layer& layer = artifact.layers.emplace_back();
  layer.read = [root](const Visitor& visit, Meter& meter) { root.visit_all(visit, meter); };
  layer.reopen = [root](const std::string& path) {
    if (util::SourcePtr source = root.open(path)) return source;
    throw util::Error(path + " is not a file in it");
  };
  return artifact;
}

}  // namespace gfxstack::image
