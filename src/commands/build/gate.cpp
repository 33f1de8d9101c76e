#include "commands/build/gate.hpp"

#include <fmt/format.h>

#include "base/util/lists.hpp"
#include "base/util/text.hpp"
#include "commands/build/gpu_test.hpp"
#include "commands/build/last_build.hpp"
#include "commands/build/slimming.hpp"
#include "commands/check/rule.hpp"
#include "domain/report/baseline.hpp"

namespace gfxstack::build {
namespace {

util::Path home_folder(const BuildRequest& request) {
  util::Path home =
      std::filesystem::absolute(request.use_cache ? util::cache_folder("gfxstack") : util::temporary_folder());
  util::make_folders(home);
  return home;
}

// Its summary says what slimming would save, if that is worth saying.
BuildOutcome checked(const std::string& location, const std::string& name, const std::optional<image::Config>& base,
                     const BuildRequest& request) {
  BuildOutcome outcome;
  check::Request what = check_of(location, request);
  what.base_config = base;
  check::examine(what, [&](const check::Subject& subject) {
    outcome = {check::judge(subject),
               request.spec.image.slim.empty() ? slimming_hint(subject, request.recipe.has_value()) : ""};
    // An image that the spec will slim is checked again afterwards.
    if (!request.spec.image.slim.empty() && !request.passes(outcome.report))
      std::erase_if(outcome.report.findings, [](const report::Finding& finding) {
        return check::properties_of(finding).is_fixed_by_slim && finding.severity != report::Severity::error;
      });
  });
  // That is the form in which an engine hands it over.
  if (!outcome.report.source.starts_with("oci")) outcome.report.source = "docker-archive";
  outcome.report.name = name;
  return outcome;
}

std::string refuse(const engine::Engine& engine, const std::string& id, const BuildRequest& request, bool was_tested) {
  engine.tag(id, kRefusedName);
  const std::string short_id = id.substr(0, 12);
  const char* step = was_tested ? "test" : "check";
  return fmt::format(
      "refused: the image failed its {}, so it was not named {}{}\n"
      "  {} keeps it as {}\n  to inspect it: {}\n  to {} it again: {} && gfxstack {} refused.tar",
      step, image_name_of(request), request.output ? " or saved to " + request.output->path.string() : "",
      engine.name(), kRefusedName, engine.shell_hint(short_id), step, engine.save_hint(short_id, "refused.tar"), step);
}

}  // namespace

Workplace::Workplace(const BuildRequest& request)
    : name(image_name_of(request)),
      engine(engine::Engine::find(request.engine, request.remotes)),
      home(home_folder(request)),
      work(home),
      saved(engine, request.output, work.path()) {}

std::optional<image::Config> config_of_base(const std::string& image, const std::string& digest,
                                            const lock::BaseImages& bases, const engine::Engine& engine) {
  if (image.empty()) return std::nullopt;
  if (auto config = bases.config_of(image, digest)) return config;
  if (image.starts_with("localhost/")) return std::nullopt;
  const std::string exact = digest.empty() ? image : lock::pinned_name(image, digest);
  return engine::ImageStore::of_engine(engine.name()).pull(exact) ? bases.config_of(image, digest) : std::nullopt;
}

Gate::Gate(const BuildRequest& request, Workplace& place, std::optional<image::Config> base_config)
    : request_(request),
      place_(place),
      base_config_(std::move(base_config)),
      log_(request.use_cache ? place.home / "logs" : place.home, request.spec.name, request.data, request.progress) {}

void Gate::announce(bool has_health_check) const {
  if (has_health_check && request_.output && request_.output->format != engine::ImageFile::Format::docker_archive)
    request_.progress("warning: the image has a health check, but the format of " + request_.output->location() +
                      " has no place for one");
  log_.announce(fmt::format("building {} for {} with {}; the log is {}", place_.name,
                            util::join_words(gpu::target_ids(request_.spec.gpus), "and"), place_.engine.name(),
                            log_.path().string()));
  if (place_.engine.lacks_layers())
    log_.note(place_.engine.name() +
              " stores images with vfs, which copies gigabytes for every step; for overlay, see "
              "containers-storage.conf(5)");
}

BuildOutcome Gate::review(const std::string& id) {
  const std::optional<std::string> in_engine = request_.output ? std::nullopt : location_in_engine(place_.engine, id);
  location_ = in_engine ? *in_engine : place_.saved.save(id, place_.name);
  BuildOutcome outcome = checked(location_, place_.name, base_config_, request_);
  util::append(outcome.report.findings, earlier_findings);
  check::review(request_.accepted, outcome.report);
  return outcome;
}

BuildOutcome Gate::finish(std::string id, BuildOutcome outcome) {
  if (request_.passes(outcome.report) && !request_.spec.image.slim.empty()) {
    log_.announce("slimming the image");
    id = slim_in_engine(request_.spec, what_was_checked(), place_.engine, place_.work.path(), log_);
    outcome = review(id);
  }
  if (request_.passes(outcome.report) && request_.tests_gpus) {
    log_.announce("testing the image");
    test_on_stand_ins(request_.spec, stand_in_request(id), what_was_checked(), outcome.report);
    if (request_.accepted.baseline) report::mark_known(*request_.accepted.baseline, outcome.report);
  }
  if (!findings_of_lint.empty()) {
    // `check` finds some of the same faults again in the history, where it cannot name their lines.
    std::erase_if(outcome.report.findings, [&](const report::Finding& finding) {
      return finding.paths.empty() && !finding.layer && !finding.step.empty() &&
             std::ranges::count(findings_of_lint, finding.rule, &report::Finding::rule) > 0;
    });
    util::append(outcome.report.findings, findings_of_lint);
    report::sort_worst_first(outcome.report.findings);
  }
  outcome.summary = request_.passes(outcome.report)
                        ? publish(id, outcome)
                        : refuse(place_.engine, id, request_, !outcome.report.tests.empty());
  return outcome;
}

test::Request Gate::stand_in_request(const std::string& id) const {
  test::Request request = request_.stand_ins;
  request.place.engine = place_.engine.name();
  request.place.image = place_.engine.known_as(id);
  request.place.is_chroot = sandbox >= engine::Sandbox::chroot;
  // Only Buildah can run a command in a chroot, and it has Podman's images.
  if (request.place.is_chroot && util::find_program("buildah")) request.place.engine = "buildah";
  return request;
}

// Names, saves and pushes an image that has passed, and returns the summary.
std::string Gate::publish(const std::string& id, const BuildOutcome& outcome) const {
  place_.engine.tag(id, place_.name);
  place_.saved.publish(place_.name, log_);
  log_.discard();
  if (!outcome.summary.empty()) request_.progress(outcome.summary);
  if (std::ranges::any_of(outcome.report.gpus, &report::GpuVerdict::is_stopped))
    request_.progress(
        "warning: an accepted error makes the image broken, and `gfxstack run` will refuse it unless that is "
        "ignored");
  std::string summary = fmt::format("built {} in {}", place_.name, place_.engine.name());
  if (request_.output) summary += ", and saved it to " + request_.output->location();
  if (request_.remotes.push_to) summary += ", and pushed it to " + request_.remotes.push_to->text();
  return summary;
}

}  // namespace gfxstack::build
