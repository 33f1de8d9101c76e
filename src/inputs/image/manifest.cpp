#include "inputs/image/manifest.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "base/codec/digest.hpp"
#include "base/util/text.hpp"
#include "inputs/image/pipeline.hpp"

namespace gfxstack::image {
namespace {

using util::Error;
using util::FormatError;
using util::Value;

constexpr int kDeepestIndex = 8;

Descriptor descriptor_of(const Value& value, bool is_manifest) {
  const std::string& digest = value["digest"].string();
  if (!codec::is_digest(digest)) throw FormatError(fmt::format("'{}' is not a digest", digest));
  if (value["size"].integer() < 0) throw FormatError(fmt::format("blob {} has a negative size", digest));
  return {digest, static_cast<std::uint64_t>(value["size"].integer()), is_manifest};
}

Value fetch_document(BlobStore& store, const Descriptor& descriptor) {
  if (descriptor.size > kLargestDocument)
    throw FormatError(fmt::format("blob {} is larger than the limit of {} for a manifest or a configuration",
                                  descriptor.digest, util::human_bytes(kLargestDocument)));
  return parse_verified(store.document(descriptor), descriptor.digest);
}

std::string platform_of(const Value& value) {
  if (value["architecture"].string().empty()) return "";
  const std::string& variant = value["variant"].string();
  return value["os"].string() + "/" + value["architecture"].string() + (variant.empty() ? "" : "/" + variant);
}

bool is_platform(const std::string& platform, const std::string& wanted) {
  return platform.empty() || platform == wanted || platform.starts_with(wanted + "/") ||
         (wanted.starts_with(platform + "/") && (wanted.ends_with("/amd64/v1") || wanted.ends_with("/arm64/v8")));
}

// Signatures, bills of materials and build records stand in an index beside the images.
bool is_attachment(const Value& entry) {
  const std::string& artifact_type = entry["artifactType"].string();
  return platform_of(entry["platform"]) == "unknown/unknown" ||
         !entry["annotations"]["vnd.docker.reference.type"].is_null() ||
         !(artifact_type.empty() || util::contains(artifact_type, "image.config") ||
           util::contains(artifact_type, "container.image"));
}

std::string name_of(const Value& entry) {
  const std::string& full = entry["annotations"]["io.containerd.image.name"].string();
  return full.empty() ? entry["annotations"]["org.opencontainers.image.ref.name"].string() : full;
}

template <class Describe>
std::string list_of(const std::vector<const Value*>& entries, Describe describe) {
  std::vector<std::string> words;
  for (const Value* entry : entries)
    if (std::string word = describe(*entry); !word.empty()) words.push_back(std::move(word));
  return words.empty() ? "none with a name" : util::join(words, ", ");
}

Descriptor choose_from_index(const Value& index, const Choice& choice) {
  std::vector<const Value*> images;
  for (const Value& entry : index["manifests"].array())
    if (!is_attachment(entry)) images.push_back(&entry);
  if (images.empty()) throw FormatError("its index lists no image");

  const std::string names = list_of(images, name_of);
  std::erase_if(images, [&](const Value* entry) {
    return !choice.name.empty() && !names_image(name_of(*entry), choice.name) &&
           (*entry)["annotations"]["org.opencontainers.image.ref.name"].string() != choice.name;
  });
  if (images.empty()) throw Error(fmt::format("it has no image named '{}'", choice.name), "it has " + names);

  const auto describe_platform = [](const Value& entry) { return platform_of(entry["platform"]); };
  const std::string platforms = list_of(images, describe_platform);
  const std::string wanted = choice.platform.empty() ? "linux/amd64" : choice.platform;
  if (images.size() > 1 || !choice.platform.empty())
    std::erase_if(images, [&](const Value* entry) { return !is_platform(describe_platform(*entry), wanted); });
  if (images.empty()) throw Error("it has no image for " + wanted, "it has " + platforms + "; choose with --platform");

  for (const Value* other : images)
    if (name_of(*other) != name_of(*images[0]) && (*other)["digest"].string() != (*images[0])["digest"].string())
      throw Error("it holds several images", "add :NAME to choose one of " + names);
  const auto exact = std::ranges::find(images, wanted, [&](const Value* entry) { return describe_platform(*entry); });
  return descriptor_of(exact == images.end() ? *images[0] : **exact, true);
}

}  // namespace

std::string step_text(std::string_view created_by) {
  constexpr std::string_view kShell = "/bin/sh -c ";
  constexpr std::string_view kNoCommand = "#(nop) ";
  if (created_by.ends_with(" # buildkit")) created_by.remove_suffix(std::string_view(" # buildkit").size());
  const bool has_arguments = created_by.starts_with('|') || created_by.starts_with("RUN |");
  const std::size_t shell = created_by.find(kShell);
  if (has_arguments && shell == std::string_view::npos) {
    // With another shell, the command starts at the first word after the arguments that is no assignment.
    const std::vector<std::string_view> words = util::split(created_by.substr(created_by.find('|')), " ");
    const auto is_assignment = [](std::string_view word) { return util::contains(word, "="); };
    const auto program = std::find_if_not(words.begin() + 1, words.end(), is_assignment);
    return "RUN " + util::join(std::span(program, words.end()), " ");
  }
  const bool ran = has_arguments || created_by.starts_with(kShell) || created_by.starts_with("RUN /bin/sh");
  if (!ran || shell == std::string_view::npos) return std::string(util::trim(created_by));
  const std::string_view command = created_by.substr(shell + kShell.size());
  if (command.starts_with(kNoCommand)) return std::string(util::trim(command.substr(kNoCommand.size())));
  return "RUN " + std::string(util::trim(command));
}

Value parse_verified(const std::string& document, const std::string& digest) try {
  require_digest(codec::digest_of(document, digest), digest);
  return util::parse_json(document);
} catch (const Error& error) {
  throw error.within("blob " + digest);
}

void require_few_layers(std::size_t count) {
  if (count > kMostLayers) throw FormatError(fmt::format("it has more than the limit of {} layers", kMostLayers));
}

bool names_image(std::string_view name, std::string_view wanted) {
  const std::string path = "/" + std::string(name);
  const std::string suffix = "/" + std::string(wanted);
  return path.ends_with(suffix) || path.ends_with(suffix + ":latest");
}

std::optional<HealthCheck> health_check_of(const Value& settings) {
  const std::vector<std::string> test = settings["Test"].strings();
  if (test.size() < 2) return std::nullopt;
  HealthCheck check;
  if (test[0] == "CMD-SHELL") check.argv = {"/bin/sh", "-c"};
  check.argv.insert(check.argv.end(), test.begin() + 1, test.end());
  const auto read = [&](const char* key, std::uint64_t unit, std::uint64_t& value) {
    if (settings[key].integer() > 0) value = (static_cast<std::uint64_t>(settings[key].integer()) + unit - 1) / unit;
  };
  constexpr std::uint64_t kNanoseconds = 1'000'000'000;
  read("Interval", kNanoseconds, check.interval);
  read("Timeout", kNanoseconds, check.timeout);
  read("StartPeriod", kNanoseconds, check.start_period);
  read("Retries", 1, check.retries);
  return check;
}

Config config_of(const Value& settings) {
  // Docker also takes one string in place of a list.
  const auto words_of = [](const Value& value) {
    return value.is_string() ? std::vector{value.string()} : value.strings();
  };
  Config config{.user = settings["User"].string(),
                .entrypoint = words_of(settings["Entrypoint"]),
                .command = words_of(settings["Cmd"]),
                .workdir = settings["WorkingDir"].string(),
                .health_check = health_check_of(settings["Healthcheck"])};
  for (const auto& [port, nothing] : settings["ExposedPorts"].object()) config.ports.push_back(port);
  for (const auto& [folder, nothing] : settings["Volumes"].object()) config.volumes.push_back(folder);
  for (const auto& [name, value] : settings["Labels"].object()) config.labels[name] = value.string();
  for (const std::string& variable : settings["Env"].strings())
    if (const std::size_t equals = variable.find('='); equals != std::string::npos)
      config.environment[variable.substr(0, equals)] = variable.substr(equals + 1);
  return config;
}

void apply_config(const Value& config, const Choice& choice, Artifact& artifact) {
  if (const std::string platform = platform_of(config);
      !choice.platform.empty() && !is_platform(platform, choice.platform) && !choice.platform.starts_with(platform))
    throw Error(fmt::format("it is an image for {}, not {}", platform, choice.platform));
  artifact.is_image = true;
  artifact.config = config_of(config["config"]);
  artifact.config.document = util::to_json(config, false);

  std::vector<std::string> steps;
  std::size_t base_layers = 0;
  for (const Value& step : config["history"].array()) {
    std::string text = step_text(step["created_by"].string());
    if (text.starts_with("LABEL " + std::string(kBaseLabel) + "=")) {
      base_layers = steps.size();
      std::ranges::fill(artifact.config.history, "");
    }
    artifact.config.history.push_back(step["created_by"].string());
    if (!step["empty_layer"].flag()) steps.push_back(std::move(text));
  }
  // A history of another length cannot be matched to the layers, and a wrong step would mislead.
  if (steps.size() != artifact.layers.size()) return;
  for (std::size_t i = 0; i < steps.size(); ++i) artifact.layers[i].created_by = steps[i];
  artifact.base_layers = base_layers;
}

Artifact read_oci_image(const std::string& document, const std::string& digest, BlobStore& store,
                        const Choice& choice) {
  Artifact artifact{.digest = digest};
  Value manifest = parse_verified(document, digest);
  for (int depth = 0; !manifest["manifests"].is_null(); ++depth) {
    if (depth == kDeepestIndex) throw FormatError(fmt::format("its indexes are nested more than {} deep", depth));
    const Descriptor chosen = choose_from_index(manifest, depth == 0 ? choice : Choice{.platform = choice.platform});
    artifact.index_digest = digest;
    artifact.digest = chosen.digest;
    manifest = fetch_document(store, chosen);
  }
  if (manifest["schemaVersion"].integer() == 1)
    throw Error("it has a manifest of schema 1, which is obsolete", "convert it with `skopeo copy`");
  if (manifest["config"].is_null()) throw FormatError("its manifest names no configuration");

  require_few_layers(manifest["layers"].array().size());
  for (const Value& layer : manifest["layers"].array()) {
    const std::string& type = layer["mediaType"].string();
    if (!(type.empty() || util::contains(type, ".tar")) || type.ends_with("+encrypted") || util::contains(type, "helm"))
      throw Error(fmt::format("it has a layer of type {}, which is not a readable file system", type));
    artifact.layers.push_back(store.layer(descriptor_of(layer, false)));
  }
  const Descriptor config = descriptor_of(manifest["config"], false);
  apply_config(fetch_document(store, config), choice, artifact);
  artifact.id = config.digest;
  return artifact;
}

}  // namespace gfxstack::image
