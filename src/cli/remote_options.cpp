#include "cli/remote_options.hpp"

#include "base/net/url.hpp"
#include "base/util/text.hpp"
#include "inputs/engine/location.hpp"
#include "inputs/image/reference.hpp"

namespace gfxstack::cli {
namespace {

bool is_in_registry(const std::string& text) {
  return engine::Location::parse(text).transport == engine::Transport::registry;
}

std::optional<engine::RegistryName> registry_name(const Arguments& arguments, const std::string& option) try {
  if (!arguments.has(option)) return std::nullopt;
  std::string text = arguments.all(option).back();
  if (is_in_registry(text)) text = engine::Location::parse(text).name;
  const image::Reference reference = image::Reference::parse(text);
  // Nothing is sent to Docker Hub by default.
  if (reference.registry == image::kDockerHub && !util::matches_any({"docker.io/*", "index.docker.io/*"}, text))
    throw util::Error("'" + text + "' names no registry", "write HOST/NAME; for Docker Hub, docker.io/NAME");
  if (!reference.digest.empty()) throw util::Error("'" + text + "' has a digest", "write HOST/NAME or HOST/NAME:TAG");
  const bool is_loopback = net::Url::parse("https://" + reference.registry).is_loopback();
  return engine::RegistryName{
      .repository = reference.registry + "/" + reference.repository,
      .tag = util::contains(util::base_name(text), ":") ? reference.tag : "",
      .is_insecure = arguments.has("--plain-http") || (is_loopback && !arguments.has("--cert-dir"))};
} catch (const util::Error& error) {
  throw error.within(option);
}

}  // namespace

std::vector<Option> remote_options() {
  return {{.name = "--builder", .value_name = "NAME", .help = "Build with this docker buildx builder"},
          {.name = "--cache-from",
           .value_name = "REF",
           .help = "Read the build cache from this registry repository (HOST/NAME)"},
          {.name = "--cache-to",
           .value_name = "REF",
           .help = "Write the build cache to this registry repository (HOST/NAME)"}};
}

engine::Remotes remotes_of(const Arguments& arguments) {
  if (arguments.has("--no-cache") && arguments.has("--cache-from"))
    throw util::Error("--no-cache and --cache-from contradict each other", "to refresh a cache, pass only --cache-to");
  engine::Remotes remotes{.builder = arguments.one("--builder").value_or(""),
                          .cache_from = registry_name(arguments, "--cache-from"),
                          .cache_to = registry_name(arguments, "--cache-to"),
                          .certificate_folder = arguments.one("--cert-dir").value_or(""),
                          .plain_http = arguments.has("--plain-http")};
  if (is_in_registry(arguments.one("--output").value_or(""))) remotes.push_to = registry_name(arguments, "--output");
  // BuildKit writes its cache before the check, so a refused build would replace the image.
  if (remotes.push_to && remotes.cache_to && remotes.push_to->text() == remotes.cache_to->text())
    throw util::Error("--output and --cache-to are both " + remotes.push_to->text(), "give the cache its own name");
  return remotes;
}

}  // namespace gfxstack::cli
