#include "engine/fallback.hpp"

#include <algorithm>
#include <array>

#include "util/text.hpp"

namespace gfxstack::engine {
namespace {

constexpr int kMostRaces = 3;

// As apt, curl, git and pip put it.
constexpr std::array<std::string_view, 8> kNoNetwork{
    "Failed to connect to", "NewConnectionError",   "Temporary failure resolving", "Temporary failure in name",
    "Could not resolve",    "Could not connect to", "Unable to connect to",        "Network is unreachable"};

bool lacked_network(const Step& step) {
  return std::ranges::any_of(step.last_lines, [](const std::string& line) {
    return std::ranges::any_of(kNoNetwork, [&](std::string_view sign) { return util::contains(line, sign); });
  });
}

// Buildah lists the store's images to find a cached step, and fails if another build deletes one meanwhile.
bool lost_a_race(const Step& step) {
  return !step.last_lines.empty() && util::contains(step.last_lines.back(), "checking if cached image exists");
}

bool can_run_steps(const Engine& engine, BuildJob job, const std::string& base_stage, Sandbox sandbox) {
  // The step fails on purpose, so that it leaves no image and is never taken from a cache.
  const util::ScratchFolder scratch;
  job.containerfile = scratch.path() / "Containerfile";
  job.use_cache = true;
  job.target.clear();
  job.exports_cache = false;
  job.keeps_image = false;
  util::write_file(job.containerfile, base_stage + "RUN echo started-$((6 * 7)); false\n");
  bool started = false;
  engine.build(job, sandbox, [&](std::string_view line) { started = started || util::contains(line, "started-42"); });
  return started;
}

std::string id_of_result(const Engine& engine, const BuildJob& job, const BuildOutput& output) {
  const std::string text = util::read_file(job.id_file);
  const std::string id(util::trim(std::string_view(text).substr(text.find(':') + 1)));
  // Docker with containerd's store knows an image by its manifest, while buildx may report its configuration.
  return output.manifest().empty() || engine.has(id) ? id : output.manifest();
}

struct Fallback {
  Sandbox sandbox;
  std::string note;
};

std::optional<Fallback> fallback_after(const Step& failed, Sandbox sandbox, const Engine& engine, const BuildJob& job,
                                       const std::string& base_stage) {
  if (!failed.instruction.starts_with("RUN ") || sandbox >= Sandbox::chroot) return std::nullopt;
  const auto works = [&](Sandbox other) {
    return engine.offers(other) && can_run_steps(engine, job, base_stage, other);
  };
  if (works(sandbox)) {
    if (sandbox != Sandbox::standard || !lacked_network(failed)) return std::nullopt;
    return Fallback{Sandbox::host_network, "a step could not reach the network; using the host's network"};
  }
  if (sandbox == Sandbox::standard && works(Sandbox::host_network))
    return Fallback{Sandbox::host_network, engine.name() + "'s own network cannot start; using the host's network"};
  // Limits on the command line clash with those in containers.conf, so they come last.
  for (const Sandbox chroot : {Sandbox::chroot, Sandbox::chroot_with_our_limits}) {
    if (!works(chroot)) continue;
    return Fallback{chroot,
                    engine.name() + "'s default isolation cannot start; using chroot isolation and the host's network"};
  }
  return std::nullopt;
}

}  // namespace

BuildResult build_with_fallback(const Engine& engine, const BuildJob& job, const std::string& base_stage,
                                const BuildObserver& observer, Sandbox& sandbox) {
  int races_left = kMostRaces;
  while (true) {
    BuildOutput output;
    const int status = engine.build(job, sandbox, [&](std::string_view line) {
      observer.on_line(line);
      if (const std::optional<Step> step = output.read_line(line)) observer.on_step(*step);
    });
    if (status == 0) return {.image_id = job.keeps_image ? id_of_result(engine, job, output) : ""};
    if (lost_a_race(output.failed_step()) && races_left-- > 0) continue;
    const std::optional<Fallback> fallback = fallback_after(output.failed_step(), sandbox, engine, job, base_stage);
    if (!fallback) return {.failed_step = output.failed_step()};
    observer.on_note(fallback->note);
    sandbox = fallback->sandbox;
  }
}

}  // namespace gfxstack::engine
