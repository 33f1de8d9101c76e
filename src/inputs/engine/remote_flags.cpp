#include "inputs/engine/remote_flags.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "base/util/error.hpp"
#include "base/util/text.hpp"

namespace gfxstack::engine {
namespace {

void require_buildx(const Remotes& remotes) {
  if (util::run({.argv = {"docker", "buildx", "version"}}).status != 0)
    throw util::Error("--builder, --cache-from and --cache-to need docker's plug-in buildx", "install docker-buildx");
  std::vector<std::string> argv{"docker", "buildx", "inspect", "--bootstrap"};
  if (!remotes.builder.empty()) argv.push_back("--builder=" + remotes.builder);
  const util::Completed builder = util::run({.argv = argv});
  const std::string fault = builder.status != 0 ? complaint_of(builder) : util::header_value(builder.output, "Error");
  if (!fault.empty())
    throw util::Error("docker cannot use the builder: " + fault, "`docker buildx ls` lists the builders");
  if (remotes.cache_to && util::header_value(builder.output, "Driver") == "docker" &&
      !util::contains(util::run({.argv = {"docker", "info"}}).output, "io.containerd.snapshotter")) {
    throw util::Error("this docker's own builder cannot export a cache",
                      "make one that can with `docker buildx create --name NAME`, and pass --builder NAME;\n"
                      "or turn on the daemon's containerd image store");
  }
}

std::string buildkit_cache(const RegistryName& cache, const std::string& word) {
  return "type=registry,ref=" + cache.joined_by(word).text() + (cache.is_insecure ? ",registry.insecure=true" : "");
}

std::vector<std::string> buildx_command(const Remotes& remotes, const BuildJob& job) {
  std::vector<std::string> argv{"docker", "buildx", "build", job.keeps_image ? "--load" : "--output=type=cacheonly"};
  if (!remotes.builder.empty()) argv.push_back("--builder=" + remotes.builder);
  if (remotes.cache_from) argv.push_back("--cache-from=" + buildkit_cache(*remotes.cache_from, remotes.cache_word));
  // Without mode=max the components' stages are left out. Some registries take a cache only in the form of an image.
  if (remotes.cache_to && job.exports_cache) {
    argv.push_back("--cache-to=" + buildkit_cache(*remotes.cache_to, remotes.cache_word) +
                   ",mode=max,image-manifest=true,oci-mediatypes=true");
  }
  return argv;
}

}  // namespace

void require_remotes(const std::string& engine, const Remotes& remotes) {
  if (kind_of(engine) == Kind::docker) {
    if (remotes.needs_buildx()) require_buildx(remotes);
    if (remotes.push_to && remotes.has_own_tls_settings() && !util::find_program("skopeo")) {
      throw util::Error("pushing from docker with --cert-dir or --plain-http needs skopeo",
                        "install skopeo, or leave the option out and configure the daemon for this registry");
    }
    return;
  }
  for (const std::optional<RegistryName>& cache : {remotes.cache_from, remotes.cache_to}) {
    if (cache && !cache->tag.empty())
      throw util::Error(engine + " tags a cache by itself, once for each step", "write " + cache->repository);
  }
}

std::vector<std::string> build_command(const std::string& engine, const Remotes& remotes, const BuildJob& job) {
  if (kind_of(engine) == Kind::docker)
    return remotes.needs_buildx() ? buildx_command(remotes, job) : std::vector<std::string>{engine, "build"};
  std::vector<std::string> argv{engine, "build", "--layers"};
  if (remotes.cache_from) argv.push_back("--cache-from=" + remotes.cache_from->repository);
  if (remotes.cache_to && job.exports_cache) argv.push_back("--cache-to=" + remotes.cache_to->repository);
  if (remotes.has_cache() && !remotes.certificate_folder.empty())
    argv.push_back("--cert-dir=" + remotes.certificate_folder.string());
  return argv;
}

std::string registries_conf(const Remotes& remotes) {
  // These are the places that the engines read, of which the first that exists replaces the others.
  const std::array<util::Path, 3> places{
      util::environment_variable("CONTAINERS_REGISTRIES_CONF").value_or(""),
      util::environment_variable("HOME").value_or("") + "/.config/containers/registries.conf",
      "/etc/containers/registries.conf"};
  std::error_code unreadable;
  const auto* const own =
      std::ranges::find_if(places, [&](const util::Path& place) { return exists(place, unreadable); });
  std::string text = own == places.end() ? "" : util::read_file(*own);
  for (const std::optional<RegistryName>& cache : {remotes.cache_from, remotes.cache_to})
    if (cache && cache->is_insecure)
      text += fmt::format("\n[[registry]]\nlocation = \"{}\"\ninsecure = true\n",
                          cache->repository.substr(0, cache->repository.find('/')));
  return text;
}

}  // namespace gfxstack::engine
