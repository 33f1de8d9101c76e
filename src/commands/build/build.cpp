#include "commands/build/build.hpp"

#include <fmt/format.h>

#include "base/util/error.hpp"
#include "base/util/lists.hpp"
#include "base/util/mask.hpp"
#include "base/util/output_file.hpp"
#include "base/util/process.hpp"
#include "base/util/text.hpp"
#include "commands/build/build_image.hpp"
#include "commands/build/component_check.hpp"
#include "commands/build/gpu_test.hpp"
#include "commands/build/last_build.hpp"
#include "commands/build/saved_image.hpp"
#include "commands/build/slimming.hpp"
#include "commands/build/warming.hpp"
#include "commands/check/check.hpp"
#include "commands/check/manual.hpp"
#include "commands/check/rule.hpp"
#include "commands/render/context.hpp"
#include "commands/render/instructions.hpp"
#include "domain/report/baseline.hpp"
#include "inputs/spec/names.hpp"

namespace gfxstack::build {
namespace {

std::string image_name_of(const BuildRequest& request) {
  const std::string name = request.tag.value_or(request.spec.name);
  if (!spec::is_image_name(name))
    throw util::Error("'" + name + "' cannot name an image", "write [REGISTRY/]NAME[:TAG], with NAME in lower case");
  return util::contains(util::base_name(name), ":")
             ? name
             : name + ":" + (request.spec.variant.empty() || request.tag ? "latest" : request.spec.variant);
}

void refuse_the_impossible(const BuildRequest& request) {
  const spec::ImageSettings& image = request.spec.image;
  if (!image.warm.empty() && request.output && request.output->format == engine::ImageFile::Format::sif)
    throw util::Error(
        "image.warm cannot be used for a SIF, which is read-only, so that no further kernel could be compiled",
        "leave it out in a variant; `gfxstack run` keeps what the first start compiles");
  if (image.slim == "run-time" && !request.tests_gpus)
    throw util::Error(R"(slim = "run-time" is safe only with the test that --skip-gpu-test leaves out)");
  if (!lock::must_read_base(request.spec, request.data)) lock::choose(request.spec, request.data);
}

check::Request check_of(const std::string& location, const BuildRequest& request) {
  const spec::CheckSettings& settings = request.spec.check;
  check::Request what{.artifacts = {location},
                      .gpus = request.spec.gpus,
                      .data = request.data,
                      .site = settings.site,
                      .provided = settings.provided,
                      .require = settings.require,
                      .forbid = settings.forbid};
  if (!request.use_cache) what.open.cache = {};
  return what;
}

// Its summary says what slimming would save, if that is worth saying.
BuildOutcome checked(const std::string& location, const std::string& name, const std::optional<image::Config>& base,
                     const BuildRequest& request) {
  BuildOutcome outcome;
  check::Request what = check_of(location, request);
  what.base_config = base;
  check::examine(what, [&](const check::Subject& subject) {
    outcome = {check::judge(subject), request.spec.image.slim.empty() ? slimming_hint(subject) : ""};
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

// Returns nothing for a Debian base, and for one that cannot be had, of which the build itself will then complain.
std::optional<image::Config> config_of_base(const spec::Pins& pins, const lock::BaseImages& bases,
                                            const engine::Engine& engine) {
  const std::string& image = pins.choice.base.image;
  if (image.empty()) return std::nullopt;
  if (auto config = bases.config_of(image, pins.base_digest)) return config;
  if (image.starts_with("localhost/")) return std::nullopt;
  const std::string exact = pins.base_digest.empty() ? image : lock::pinned_name(image, pins.base_digest);
  return engine::ImageStore::of_engine(engine.name()).pull(exact) ? bases.config_of(image, pins.base_digest)
                                                                  : std::nullopt;
}

// An earlier output may lie among the sources, but it has the name of an image.
void require_no_source_is_replaced(const render::Plan& plan, const BuildRequest& request) {
  std::error_code ignored;
  if (!request.output || !std::filesystem::is_regular_file(request.output->path, ignored)) return;
  const util::Path& output = request.output->path;
  const bool is_named_like_image = output.extension() == ".tar" || output.extension() == ".sif";
  const auto is_replaced = [&](const util::Path& input) {
    return std::filesystem::equivalent(output, input, ignored) ||
           (!is_named_like_image && util::lies_within(output, input));
  };
  if (std::ranges::any_of(plan.sources, is_replaced, &render::Source::on_disk) || is_replaced(request.spec.file) ||
      (request.spec.python && util::has(request.spec.python->files, util::real_path(output))))
    throw util::Error("writing " + output.string() + " would change an input of the build", "name another file");
}

report::Finding finding_for(const FailedTest& test) {
  return {
      .rule = std::string(check::kFailedTest.id),
      .message = "this test failed in the finished image: " + util::one_line(util::mask_addresses(test.command), 300),
      .help = util::mask_addresses(test.last_lines)};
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

struct CheckedComponents {
  std::optional<BuildOutcome> refusal;
  bool needed_ignores = false;
};

// Builds each component and checks it at once.
CheckedComponents build_components(const render::Plan& plan, const lock::Pinned& pinned, StageBuilder& builder,
                                   const engine::Engine& engine, const util::Path& work, const BuildRequest& request) {
  CheckedComponents result;
  for (const render::ComponentStages& stages : plan.components) {
    const spec::Component& component = *util::find_named(request.spec.components, stages.name);
    const std::string traps = traps_of(component, request.data);
    // The image's own check comes next, and has more to go by.
    if (&stages == &plan.components.back() && !component.is_wheel() && traps.empty()) break;
    const std::string id = builder.build(stages.files, stages.build, traps);
    SavedImage saved(engine, std::nullopt, work);
    const std::optional<std::string> location = location_in_engine(engine, id);
    report::CheckReport report =
        check_component(request.spec, pinned.pins, stages.name,
                        check_of(location ? *location : saved.save(id, "component:latest"), request));
    result.needed_ignores = result.needed_ignores || !request.passes(report);
    check::review({.ignores = request.accepted.ignores}, report);
    std::erase_if(report.findings, [](const report::Finding& each) { return each.rule == report::kUnusedIgnore.id; });
    if (request.passes(report)) {
      for (const report::Finding& finding : report.findings)
        if (finding.rule == check::no_gpu_code.id && finding.counts()) request.progress("warning: " + finding.message);
      continue;
    }
    const std::string stage = builder.build(stages.build);
    engine.tag(stage, kRefusedName);
    result.refusal = BuildOutcome{
        std::move(report),
        fmt::format("refused: the component {} failed its check, so nothing after it was built{}\n"
                    "  {} keeps its stage as {}\n  to inspect it: {}",
                    stages.name, traps, engine.name(), kRefusedName, engine.shell_hint(stage.substr(0, 12)))};
    break;
  }
  return result;
}

// One run of `build`. Its members are made in the order in which they are declared, so that whatever can be found wrong
// is found before the hours of building.
class ImageBuild {
 public:
  explicit ImageBuild(const BuildRequest& request)
      : request_(request),
        name_(image_name_of(request)),
        engine_(engine::Engine::find(request.engine, request.remotes)),
        home_(home_folder(request)),
        work_(home_),
        saved_(engine_, request.output, work_.path()),
        locker_(locker_for(request, engine_)),
        pinned_(lock::pins_for_build(request.spec, locker_, request.lock_use)),
        base_config_(config_of_base(pinned_.pins, locker_.bases, engine_)),
        plan_(checked_plan()),
        access_(request.spec, request.open.network),
        secrets_(access_.secrets_for(plan_.origins(), render::secrets_of(request.spec))),
        log_(request.use_cache ? home_ / "logs" : home_, request.spec.name, request.data, request.progress) {}

  BuildOutcome run() {
    announce();
    const LastBuild last = write_context();
    std::string id = last.recall().value_or("");
    CheckedComponents components;
    const bool is_new = id.empty();
    StageBuilder builder = stage_builder();
    if (is_new) {
      components = build_components(plan_, pinned_, builder, engine_, work_.path(), request_);
      if (components.refusal) return *components.refusal;
      id = builder.build(render::kImageStage);
      failed_test_ = builder.run_tests();
      sandbox_ = builder.sandbox();
    } else {
      log_.announce("nothing has changed since the last build");
    }

    log_.announce("checking the image");
    BuildOutcome outcome = review(id);
    if (is_new && request_.passes(outcome.report) && !request_.spec.image.warm.empty()) warm(builder, id, outcome);
    // A remembered image is not built again, so its tests and component checks would be skipped. It is therefore
    // remembered only if they all passed without an ignore.
    if (request_.passes(outcome.report) && !failed_test_ && !components.needed_ignores) last.remember(id);
    if (request_.passes(outcome.report) && !request_.spec.image.slim.empty()) {
      log_.announce("slimming the image");
      id = slim_in_engine(request_.spec, check_of(location_, request_), engine_, work_.path(), log_);
      outcome = review(id);
    }
    if (request_.passes(outcome.report) && request_.tests_gpus) test_gpus(id, outcome.report);
    outcome.summary = request_.passes(outcome.report) ? publish(id, outcome)
                                                      : refuse(engine_, id, request_, !outcome.report.tests.empty());
    return outcome;
  }

 private:
  static util::Path home_folder(const BuildRequest& request) {
    util::Path home =
        std::filesystem::absolute(request.use_cache ? util::cache_folder("gfxstack") : util::temporary_folder());
    util::make_folders(home);
    return home;
  }

  static lock::Locker locker_for(const BuildRequest& request, const engine::Engine& engine) {
    return {.data = request.data,
            .bases = lock::BaseImages({engine::ImageStore::of_engine(engine.name())}, request.open),
            .network = request.open.network,
            .notify = request.progress};
  }

  bool has_health_check() const {
    return request_.spec.image.serving.health_check || (base_config_ && base_config_->health_check);
  }

  render::Plan checked_plan() const {
    const spec::Spec& spec = request_.spec;
    render::Plan plan = render::make_plan(spec, pinned_, request_.data,
                                          {.apt = render::AptSettings::of_this_machine(),
                                           .checks_components = true,
                                           .can_mount = engine_.can_mount(),
                                           .guard_program = request_.guard_program,
                                           .base_config = base_config_});
    if (spec.image.guard && !spec.image.entrypoint && !plan.debian_base && !base_config_)
      throw util::Error("the guard goes in front of the base's entry point, but " + pinned_.pins.choice.base.image +
                            " cannot be read",
                        "make sure that the engine can pull it, or set image.entrypoint");
    render::require_sources(plan);
    require_no_source_is_replaced(plan, request_);
    return plan;
  }

  void announce() const {
    for (const std::string& warning : plan_.warnings) request_.progress("warning: " + warning);
    if (has_health_check() && request_.output && request_.output->format != engine::ImageFile::Format::docker_archive)
      request_.progress("warning: the image has a health check, but the format of " + request_.output->location() +
                        " has no place for one");
    log_.announce(fmt::format("building {} for {} with {}; the log is {}", name_,
                              util::join_words(gpu::target_ids(request_.spec.gpus), "and"), engine_.name(),
                              log_.path().string()));
    if (engine_.lacks_layers())
      log_.note(engine_.name() +
                " stores images with vfs, which copies gigabytes for every step; for overlay, see "
                "containers-storage.conf(5)");
  }

  util::Path context() const { return work_.path() / "context"; }

  // Writes the context with its base, and returns the record of the last build of the same context.
  LastBuild write_context() const {
    std::vector<util::Path> left_out{work_.path(), saved_.scratch_folder(), home_};
    if (request_.output) left_out.push_back(request_.output->path);
    render::write_context(plan_, context(), left_out);
    std::string fingerprint = render::fingerprint_of(context());
    provide_base(plan_, context(), request_.use_cache ? std::optional(home_ / "bases") : std::nullopt, log_);
    if (plan_.debian_base) {
      const auto made = std::filesystem::last_write_time(context() / plan_.debian_base->file_name());
      fingerprint += fmt::format(" {}", made.time_since_epoch().count());
    }
    // A base that is only named may have changed, and a cache is exported only by building.
    const bool is_repeatable = (pinned_.pins.choice.base.image.empty() || !pinned_.lock_text.empty()) &&
                               !request_.remotes.cache_to && request_.remotes.builder.empty();
    return {engine_, fingerprint, is_repeatable ? request_.open.cache : codec::DiskCache()};
  }

  StageBuilder stage_builder() const {
    engine::BuildJob job{.containerfile = context() / "Containerfile",
                         .context = context(),
                         .id_file = work_.path() / "id",
                         .use_cache = request_.use_cache,
                         .has_mounts = plan_.has_mounts(),
                         .keeps_health_check = has_health_check()};
    if (job.has_mounts) job.secrets = secrets_;
    return {plan_, engine_, std::move(job),
            isolation_for(request_.spec, pinned_.pins, plan_, access_.mirrors(), request_.data, request_.isolation),
            log_};
  }

  // Checks the image, and applies the ignores and the baseline.
  BuildOutcome review(const std::string& id) {
    const std::optional<std::string> in_engine = request_.output ? std::nullopt : location_in_engine(engine_, id);
    location_ = in_engine ? *in_engine : saved_.save(id, name_);
    BuildOutcome outcome = checked(location_, name_, base_config_, request_);
    if (failed_test_) outcome.report.findings.push_back(finding_for(*failed_test_));
    check::review(request_.accepted, outcome.report);
    return outcome;
  }

  // Replaces the image and its outcome by those with the kernels that image.warm compiles.
  void warm(StageBuilder& builder, std::string& id, BuildOutcome& outcome) {
    log_.announce("compiling kernels on stand-in GPUs");
    const std::optional<render::Stage> stage = warm_up(
        request_.spec, stand_in_request(id), check_of(location_, request_), work_.path(), context(), outcome.report);
    if (!request_.passes(outcome.report)) return;
    if (!stage) return request_.progress("warning: image.warm compiled nothing that can be kept");
    plan_.stages.push_back(*stage);
    util::write_file(context() / "Containerfile", plan_.containerfile());
    id = builder.build(stage->name);
    outcome = review(id);
  }

  test::Request stand_in_request(const std::string& id) const {
    test::Request request = request_.stand_ins;
    request.place.engine = engine_.name();
    request.place.image = engine_.known_as(id);
    request.place.is_chroot = sandbox_ >= engine::Sandbox::chroot;
    // Only Buildah can run a command in a chroot, and it has Podman's images.
    if (request.place.is_chroot && util::find_program("buildah")) request.place.engine = "buildah";
    return request;
  }

  void test_gpus(const std::string& id, report::CheckReport& report) const {
    log_.announce("testing the image");
    test_on_stand_ins(request_.spec, stand_in_request(id), check_of(location_, request_), report);
    if (request_.accepted.baseline) report::mark_known(*request_.accepted.baseline, report);
  }

  // Names, saves and pushes an image that has passed, and returns the summary.
  std::string publish(const std::string& id, const BuildOutcome& outcome) const {
    engine_.tag(id, name_);
    saved_.publish(name_, log_);
    log_.discard();
    if (!outcome.summary.empty()) request_.progress(outcome.summary);
    if (std::ranges::any_of(outcome.report.gpus, &report::GpuVerdict::is_stopped))
      request_.progress(
          "warning: an accepted error makes the image broken, and `gfxstack run` will refuse it unless that is "
          "ignored");
    std::string summary = fmt::format("built {} in {}", name_, engine_.name());
    if (request_.output) summary += ", and saved it to " + request_.output->location();
    if (request_.remotes.push_to) summary += ", and pushed it to " + request_.remotes.push_to->text();
    return summary;
  }

  const BuildRequest& request_;
  const std::string name_;
  const engine::Engine engine_;
  const util::Path home_;
  const util::ScratchFolder work_;
  SavedImage saved_;
  const lock::Locker locker_;
  const lock::Pinned pinned_;
  const std::optional<image::Config> base_config_;
  render::Plan plan_;
  const lock::Access access_;
  const std::map<std::string, util::Path> secrets_;
  const BuildLog log_;
  std::optional<FailedTest> failed_test_;
  engine::Sandbox sandbox_ = engine::Sandbox::standard;  // that the engine turned out to need
  std::string location_;                                 // where `check` last read the image
};

}  // namespace

BuildRequest for_one_gpu(BuildRequest request) {
  refuse_the_impossible(request);
  std::string word = util::replace_all(request.spec.gpus.at(0).target.id() + ":", "-:", "-off:");
  word = util::join(util::split(util::replace_all(word, "+", "-on"), ":"), "-");
  const std::string name = image_name_of(request);
  request.tag = name.ends_with(":latest") ? name.substr(0, name.rfind(':') + 1) + word : name + "-" + word;
  request.remotes.join_by(word);
  if (request.output) {
    util::Path& path = request.output->path;
    if (!path.has_filename()) path = path.parent_path();
    path.replace_filename(path.stem().string() + "-" + word + path.extension().string());
  }
  return request;
}

BuildOutcome build(const BuildRequest& request) {
  refuse_the_impossible(request);
  for (const spec::Component& component : request.spec.components)
    if (!component.path.empty())
      render::require_source({"the component " + component.name, request.spec.folder / component.path, "", true});
  return ImageBuild(request).run();
}

}  // namespace gfxstack::build
