#include "commands/slim/configuration.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "base/util/value.hpp"

namespace gfxstack::slim {
namespace {

using util::Value;

// The time of day would change the digest.
constexpr std::string_view kEpoch = "1970-01-01T00:00:00Z";

Value made_up_configuration(const image::Config& config, const std::string& entrypoint) {
  std::vector<std::string> variables;
  variables.reserve(config.environment.size());
  for (const auto& [name, value] : config.environment) variables.push_back(fmt::format("{}={}", name, value));
  Value settings =
      Value::Object{{"Env", variables}, {"Labels", Value::Object(config.labels.begin(), config.labels.end())}};
  if (!entrypoint.empty()) settings.add("Entrypoint", std::vector{entrypoint});
  return Value::Object{{"created", kEpoch}, {"architecture", "amd64"}, {"os", "linux"}, {"config", settings}};
}

// A step that made a layer is repeated for each part of that. A history that does not fit its layers stays as it is.
Value new_history(const Value& history, const NewLayers& layers) {
  const auto made_layer = [](const Value& step) { return !step["empty_layer"].flag(); };
  if (std::ranges::count_if(history.array(), made_layer) != std::ssize(layers)) return history;
  Value steps = Value::Array();
  auto parts = layers.begin();
  for (const Value& step : history.array()) {
    steps.push(step);
    const std::size_t count = made_layer(step) ? (parts++)->size() : 1;
    for (std::size_t part = 2; part <= count; ++part)
      steps.push(step.with("comment", fmt::format("part {} of {}", part, count)));
  }
  return steps;
}

}  // namespace

std::vector<std::string> inflated_digests(const image::Artifact& artifact) {
  if (artifact.config.document.empty()) return {};
  const std::vector<std::string> digests = util::parse_json(artifact.config.document)["rootfs"]["diff_ids"].strings();
  return digests.size() == artifact.layers.size() ? digests : std::vector<std::string>();
}

std::string new_configuration(const image::Artifact& artifact, const NewLayers& layers,
                              const std::map<std::string, std::string>& labels, const std::string& entrypoint) {
  const std::string& document = artifact.config.document;
  Value config = document.empty() ? made_up_configuration(artifact.config, entrypoint) : util::parse_json(document);
  Value all_labels = config["config"]["Labels"];
  for (const auto& [name, value] : labels) all_labels = all_labels.with(name, value);
  config = config.with("config", config["config"].with("Labels", all_labels));

  std::vector<std::string> digests;
  for (const std::vector<image::Blob>& parts : layers)
    for (const image::Blob& part : parts) digests.push_back(part.inflated_digest);
  config = config.with("rootfs", Value::Object{{"type", "layers"}, {"diff_ids", digests}});
  if (!config["history"].is_null()) config = config.with("history", new_history(config["history"], layers));
  return util::to_json(config, false);
}

}  // namespace gfxstack::slim
