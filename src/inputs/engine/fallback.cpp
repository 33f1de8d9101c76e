#include "inputs/engine/fallback.hpp"

#include <set>

#include "base/util/output_file.hpp"
#include "base/util/text.hpp"

namespace gfxstack::engine {
namespace {

constexpr int kMostRaces = 3;

// Buildah lists the store's images to find a cached step, and fails if another build deletes one meanwhile.
bool lost_a_race(const Step& step) {
  return !step.last_lines.empty() && util::contains(step.last_lines.back(), "checking if cached image exists");
}

// Runs one step on the base, and returns what follows `mark` in each line that it prints. The step must fail, so that
// it leaves no image and is never taken from a cache.
std::set<std::string> probe(const Engine& engine, BuildJob job, const std::string& containerfile, Sandbox sandbox,
                            std::string_view mark) {
  const util::ScratchFolder scratch;
  job.containerfile = scratch.path() / "Containerfile";
  job.use_cache = true;
  job.target.clear();
  job.exports_cache = false;
  job.keeps_image = false;
  util::write_file(job.containerfile, containerfile);
  std::set<std::string> answers;
  engine.build(job, sandbox, [&](std::string_view line) {
    // Engines also print the step itself, which has the mark inside an `echo`.
    if (const std::size_t at = line.find(mark); at != std::string_view::npos && !util::contains(line, "echo "))
      answers.emplace(util::trim(without_colours(line.substr(at + mark.size()))));
  });
  return answers;
}

std::string id_of_result(const Engine& engine, const BuildJob& job, const BuildOutput& output) {
  const std::string text = util::read_file(job.id_file);
  const std::string id(util::trim(std::string_view(text).substr(text.find(':') + 1)));
  // Docker with containerd's store knows an image by its manifest, while buildx may report its configuration.
  return output.manifest().empty() || engine.has(id) ? id : output.manifest();
}

struct Fallback {
  Sandbox sandbox;
  std::string reason;
  std::string remedy = "the host's network";
};

std::optional<Fallback> fallback_after(const Step& failed, const Engine& engine, const BuildJob& job,
                                       const Isolation& isolation) {
  const Sandbox sandbox = isolation.sandbox;
  if (!failed.instruction.starts_with("RUN ") || sandbox >= Sandbox::chroot) return std::nullopt;
  const auto works = [&](Sandbox other) {
    return engine.offers(other) &&
           !probe(engine, job, isolation.base_stage + "RUN echo probe: started; false\n", other, "probe: started")
                .empty();
  };
  const auto reached = [&](Sandbox other) {
    return probe(engine, job, isolation.base_stage + isolation.network_probe, other, "probe: reached");
  };
  if (works(sandbox)) {
    if (sandbox != Sandbox::standard) return std::nullopt;
    const std::set<std::string> own = reached(sandbox);
    for (const std::string& what : reached(Sandbox::host_network)) {
      if (own.contains(what)) continue;
      const std::string lack =
          util::contains(what, "/") ? "cannot reach " + util::replace_all(what, "/", ":") : "has no route";
      return Fallback{Sandbox::host_network, engine.name() + "'s own network " + lack};
    }
    return std::nullopt;
  }
  if (sandbox == Sandbox::standard && works(Sandbox::host_network))
    return Fallback{Sandbox::host_network, engine.name() + "'s own network cannot start"};
  // Limits on the command line clash with those in containers.conf, so they come last.
  for (const Sandbox chroot : {Sandbox::chroot, Sandbox::chroot_with_our_limits}) {
    if (!works(chroot)) continue;
    return Fallback{chroot, engine.name() + "'s default isolation cannot start",
                    "chroot isolation and the host's network"};
  }
  return std::nullopt;
}

}  // namespace

BuildResult build_with_fallback(const Engine& engine, const BuildJob& job, const BuildObserver& observer,
                                Isolation& isolation) {
  int races_left = kMostRaces;
  while (true) {
    BuildOutput output;
    const int status = engine.build(job, isolation.sandbox, [&](std::string_view line) {
      observer.on_line(line);
      if (const std::optional<Step> step = output.read_line(line)) observer.on_step(*step);
    });
    if (status == 0) return {.image_id = job.keeps_image ? id_of_result(engine, job, output) : ""};
    if (lost_a_race(output.failed_step()) && races_left-- > 0) continue;
    const std::optional<Fallback> fallback = fallback_after(output.failed_step(), engine, job, isolation);
    if (!fallback) return {.failed_step = output.failed_step()};
    if (!isolation.may_weaken) {
      observer.on_note(fallback->reason + ", and --keep-isolation forbids using " + fallback->remedy);
      return {.failed_step = output.failed_step()};
    }
    observer.on_note(fallback->reason + "; using " + fallback->remedy);
    isolation.sandbox = fallback->sandbox;
  }
}

}  // namespace gfxstack::engine
