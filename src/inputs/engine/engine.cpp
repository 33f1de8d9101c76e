#include "inputs/engine/engine.hpp"

#include <fmt/format.h>
#include <sys/resource.h>

#include <algorithm>

#include "base/codec/digest.hpp"
#include "base/util/lists.hpp"
#include "base/util/text.hpp"
#include "base/util/version.hpp"
#include "inputs/engine/build_output.hpp"
#include "inputs/engine/location.hpp"
#include "inputs/engine/remote_flags.hpp"

namespace gfxstack::engine {

std::string complaint_of(const util::Completed& completed) {
  std::vector<std::string_view> lines = util::split(completed.errors, "\n");
  std::erase_if(lines, [](std::string_view line) { return line.starts_with("errors pretty printing"); });
  return lines.empty() ? fmt::format("exit status {}", completed.status) : without_colours(util::trim(lines.back()));
}

util::Completed run_or_throw(const util::Invocation& invocation, std::string_view job) {
  util::Completed completed = util::run(invocation);
  if (completed.status != 0)
    throw util::Error(fmt::format("{} could not {}: {}", invocation.argv[0], job, complaint_of(completed)));
  return completed;
}

Engine Engine::find(std::optional<std::string> wanted, const Remotes& remotes) {
  if (!remotes.builder.empty()) {
    if (wanted && *wanted != "docker")
      throw util::Error("--builder names a builder of docker buildx, which " + *wanted + " cannot use",
                        "leave out --engine");
    if (!util::find_program("docker"))
      throw NoEngine("--builder needs docker, which is not installed", "install docker and its plug-in buildx");
    wanted = "docker";
  }
  std::vector<std::string> faults;
  for (const std::string& name : wanted ? std::vector{*wanted} : names()) {
    if (!util::find_program(name)) continue;
    // Docker's client is often there without its daemon.
    const util::Completed answer = util::run({.argv = {name, kind_of(name) == Kind::docker ? "version" : "info"}});
    const std::string facts = util::lower(util::replace_all(answer.output, "\"", ""));
    if (answer.status == 0) {
      require_remotes(name, remotes);
      return {name, util::contains(facts, "graphdrivername: vfs"), remotes};
    }
    faults.push_back(name + " is installed but does not work: " + complaint_of(answer));
  }
  if (!faults.empty()) throw NoEngine(util::join(faults, "; "), "repair it, or install another engine");
  if (wanted) throw NoEngine("the engine " + *wanted + " is not installed", "install it, or leave out --engine");
  throw NoEngine("no container engine is installed",
                 "install buildah, podman or docker; on Debian and Ubuntu: apt-get install buildah");
}

std::string Engine::known_as(const std::string& image) const {
  return is_docker() && codec::is_digest("sha256:" + image) ? "sha256:" + image : image;
}

bool Engine::can_mount() const {
  if (!is_docker()) return true;
  if (util::environment_variable("DOCKER_BUILDKIT") == "0") return false;
  // From version 23 on, the client leaves BuildKit to a plug-in.
  const std::string client = util::run({.argv = {name_, "version", "--format", "{{.Client.Version}}"}}).output;
  return util::Version(client).part(0) < 23 || util::run({.argv = {name_, "buildx", "version"}}).status == 0;
}

int Engine::build(const BuildJob& job, Sandbox sandbox, const LineHandler& on_line) const {
  std::vector<std::string> argv = build_command(name_, remotes_, job);
  util::append(argv, {"--force-rm", "--file", job.containerfile, "--iidfile", job.id_file});
  if (job.keeps_health_check && !is_docker()) argv.emplace_back("--format=docker");
  if (!job.use_cache) argv.emplace_back("--no-cache");
  if (!job.target.empty()) argv.push_back("--target=" + job.target);
  // Without the type, Buildah takes a variable of the same name.
  for (const auto& [id, file] : job.secrets)
    argv.push_back(fmt::format("--secret=type=file,id={},src={}", id, file.string()));
  if (sandbox != Sandbox::standard) argv.emplace_back("--network=host");
  if (sandbox >= Sandbox::chroot) argv.emplace_back("--isolation=chroot");
  if (sandbox == Sandbox::chroot_with_our_limits) util::append(argv, own_limit_options());
  util::append(argv, job.options);
  argv.push_back(job.context);
  util::Invocation invocation{.argv = argv, .environment = {{"BUILDKIT_PROGRESS", "plain"}}, .merge_errors = true};
  invocation.tidies_only_after_failure = kind() == Kind::podman;
  // An attestation would turn the image into an index of two.
  invocation.environment["BUILDX_NO_DEFAULT_ATTESTATIONS"] = "1";
  if (job.has_mounts) invocation.environment["DOCKER_BUILDKIT"] = "1";
  if (!is_docker() && remotes_.has_insecure_cache()) {
    const util::Path conf = job.id_file.parent_path() / "registries.conf";
    util::write_file(conf, registries_conf(remotes_));
    invocation.environment["CONTAINERS_REGISTRIES_CONF"] = conf;
  }
  return util::run_by_line(invocation, on_line);
}

bool Engine::has(const std::string& image) const {
  return util::run({.argv = {name_, "inspect", "--type", "image", known_as(image)}}).status == 0;
}

void Engine::tag(const std::string& id, const std::string& name) const {
  run_or_throw({.argv = {name_, "tag", known_as(id), name}}, "name the image " + name);
}

void Engine::require_saving(ImageFile::Format format) const {
  if (is_docker() && format != ImageFile::Format::docker_archive && !util::find_program("skopeo"))
    throw util::Error("saving an OCI image from docker needs skopeo", "install skopeo, or save a docker-archive:");
}

void Engine::save(const std::string& image, const ImageFile& file) const {
  const util::Path folder = file.path.parent_path();
  const std::string destination = file.location() + (file.name.empty() ? "" : ":" + file.name);
  constexpr std::string_view kJob = "save the image";
  if (!is_docker()) {
    run_or_throw({.argv = {name_, "push", "--quiet", image, destination}, .environment = {{"TMPDIR", folder}}}, kJob);
  } else if (file.format == ImageFile::Format::docker_archive) {
    run_or_throw({.argv = {name_, "save", "--output", file.path, known_as(image)}}, kJob);
  } else {
    const ImageFile saved{.path = folder / "from-docker.tar"};
    save(image, saved);
    run_or_throw({.argv = {"skopeo", "--tmpdir", folder, "copy", "--quiet", saved.location(), destination}}, kJob);
  }
}

void Engine::push(const std::string& image, const util::Path& folder, const RegistryName& destination) const {
  const std::string name = destination.text();
  const std::string job = "push to " + name;
  if (is_docker() && !remotes_.has_own_tls_settings()) {
    tag(image, name);
    run_or_throw({.argv = {name_, "push", "--quiet", name}}, job);
    return;
  }
  // Docker takes settings for TLS only from its daemon's configuration.
  const ImageFile saved{.path = folder / "to-push.tar"};
  std::vector<std::string> argv{name_, "push", "--quiet"};
  if (is_docker()) {
    save(image, saved);
    argv = {"skopeo", "--tmpdir", folder, "copy", "--quiet"};
  }
  const std::string prefix = is_docker() ? "--dest-" : "--";
  if (destination.is_insecure) argv.push_back(prefix + "tls-verify=false");
  if (!remotes_.certificate_folder.empty()) argv.push_back(prefix + "cert-dir=" + remotes_.certificate_folder.string());
  util::append(argv, {is_docker() ? saved.location() : image, Location{Transport::registry, name}.text()});
  run_or_throw({.argv = argv, .environment = {{"TMPDIR", folder}}}, job);
}

std::string Engine::shell_hint(const std::string& image) const {
  if (kind() == Kind::buildah) return fmt::format("buildah run --tty \"$(buildah from {})\" sh", image);
  return fmt::format("{} run --rm -it --entrypoint sh {}", name_, image);
}

std::string Engine::save_hint(const std::string& image, const std::string& archive) const {
  if (kind() == Kind::buildah) return fmt::format("buildah push {} docker-archive:{}", image, archive);
  return fmt::format("{} save --output {} {}", name_, archive, image);
}

std::vector<std::string> own_limit_options() {
  std::vector<std::string> options;
  for (const auto& [name, resource] : {std::pair("nofile", RLIMIT_NOFILE), std::pair("nproc", RLIMIT_NPROC)}) {
    rlimit ours{};
    getrlimit(resource, &ours);
    // Podman lowers its own limit on processes to kernel.pid_max, which is often this small.
    const rlim_t most = resource == RLIMIT_NPROC ? 1U << 15U : 1U << 20U;
    options.push_back(fmt::format("--ulimit={0}={1}:{1}", name, std::min<rlim_t>(ours.rlim_max, most)));
  }
  return options;
}

}  // namespace gfxstack::engine
