#include "commands/build/build.hpp"

#include <fmt/format.h>

#include "base/util/error.hpp"
#include "base/util/lists.hpp"
#include "base/util/mask.hpp"
#include "base/util/output_file.hpp"
#include "base/util/text.hpp"
#include "commands/build/build_image.hpp"
#include "commands/build/component_check.hpp"
#include "commands/build/gate.hpp"
#include "commands/build/last_build.hpp"
#include "commands/build/saved_image.hpp"
#include "commands/build/warming.hpp"
#include "commands/check/check.hpp"
#include "commands/check/manual.hpp"
#include "commands/check/rule.hpp"
#include "commands/render/context.hpp"
#include "commands/render/instructions.hpp"

namespace gfxstack::build {
namespace {

report::Finding finding_for(const FailedTest& test) {
  return {
      .rule = std::string(check::kFailedTest.id),
      .message = "this test failed in the finished image: " + util::one_line(util::mask_addresses(test.command), 300),
      .help = util::mask_addresses(test.last_lines)};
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
        place_(request),
        locker_(locker_for(request, place_.engine)),
        pinned_(lock::pins_for_build(request.spec, locker_, request.lock_use)),
        base_config_(
            config_of_base(pinned_.pins.choice.base.image, pinned_.pins.base_digest, locker_.bases, place_.engine)),
        plan_(checked_plan()),
        access_(request.spec, request.open.network),
        secrets_(access_.secrets_for(plan_.origins(), render::secrets_of(request.spec))),
        gate_(request, place_, base_config_) {}

  BuildOutcome run() {
    announce();
    const LastBuild last = write_context();
    std::string id = last.recall().value_or("");
    CheckedComponents components;
    const bool is_new = id.empty();
    StageBuilder builder = stage_builder();
    if (is_new) {
      components = build_components(plan_, pinned_, builder, place_.engine, place_.work.path(), request_);
      if (components.refusal) return *components.refusal;
      id = builder.build(render::kImageStage);
      if (const std::optional<FailedTest> failed = builder.run_tests()) gate_.earlier_findings = {finding_for(*failed)};
      gate_.sandbox = builder.sandbox();
    } else {
      gate_.log().announce("nothing has changed since the last build");
    }

    gate_.log().announce("checking the image");
    BuildOutcome outcome = gate_.review(id);
    if (is_new && request_.passes(outcome.report) && !request_.spec.image.warm.empty()) warm(builder, id, outcome);
    // A remembered image is not built again, so its tests and component checks would be skipped. It is therefore
    // remembered only if they all passed without an ignore.
    if (request_.passes(outcome.report) && gate_.earlier_findings.empty() && !components.needed_ignores)
      last.remember(id);
    return gate_.finish(id, std::move(outcome));
  }

 private:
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
                                           .can_mount = place_.engine.can_mount(),
                                           .guard_program = request_.guard_program,
                                           .base_config = base_config_});
    if (spec.image.guard && !spec.image.entrypoint && !plan.debian_base && !base_config_)
      throw util::Error("the guard goes in front of the base's entry point, but " + pinned_.pins.choice.base.image +
                            " cannot be read",
                        "make sure that the engine can pull it, or set image.entrypoint");
    render::require_sources(plan);
    for (const render::Source& source : plan.sources) require_output_spares(source.on_disk, request_);
    require_output_spares(spec.file, request_);
    for (const util::Path& file : spec.python ? spec.python->files : std::vector<util::Path>())
      require_output_spares(file, request_);
    return plan;
  }

  void announce() const {
    for (const std::string& warning : plan_.warnings) request_.progress("warning: " + warning);
    gate_.announce(has_health_check());
  }

  util::Path context() const { return place_.work.path() / "context"; }

  // Writes the context with its base, and returns the record of the last build of the same context.
  LastBuild write_context() const {
    std::vector<util::Path> left_out{place_.work.path(), place_.home};
    if (request_.output) left_out.push_back(request_.output->path);
    render::write_context(plan_, context(), left_out);
    std::string fingerprint = render::fingerprint_of(context());
    provide_base(plan_, context(), request_.use_cache ? std::optional(place_.home / "bases") : std::nullopt,
                 gate_.log());
    if (plan_.debian_base) {
      const auto made = std::filesystem::last_write_time(context() / plan_.debian_base->file_name());
      fingerprint += fmt::format(" {}", made.time_since_epoch().count());
    }
    // A base that is only named may have changed, and a cache is exported only by building.
    const bool is_repeatable = (pinned_.pins.choice.base.image.empty() || !pinned_.lock_text.empty()) &&
                               !request_.remotes.cache_to && request_.remotes.builder.empty();
    return {place_.engine, fingerprint, is_repeatable ? request_.open.cache : codec::DiskCache()};
  }

  StageBuilder stage_builder() const {
    engine::BuildJob job{.containerfile = context() / "Containerfile",
                         .context = context(),
                         .id_file = place_.work.path() / "id",
                         .use_cache = request_.use_cache,
                         .has_mounts = plan_.has_mounts(),
                         .keeps_health_check = has_health_check()};
    if (job.has_mounts) job.secrets = secrets_;
    return {plan_, place_.engine, std::move(job),
            isolation_for(request_.spec, pinned_.pins, plan_, access_.mirrors(), request_.data, request_.isolation),
            gate_.log()};
  }

  // Replaces the image and its outcome by those with the kernels that image.warm compiles.
  void warm(StageBuilder& builder, std::string& id, BuildOutcome& outcome) {
    gate_.log().announce("compiling kernels on stand-in GPUs");
    const std::optional<render::Stage> stage =
        warm_up(request_.spec, gate_.stand_in_request(id), gate_.what_was_checked(), place_.work.path(), context(),
                outcome.report);
    if (!request_.passes(outcome.report)) return;
    if (!stage) return request_.progress("warning: image.warm compiled nothing that can be kept");
    plan_.stages.push_back(*stage);
    util::write_file(context() / "Containerfile", plan_.containerfile());
    id = builder.build(stage->name);
    outcome = gate_.review(id);
  }

  const BuildRequest& request_;
  Workplace place_;
  const lock::Locker locker_;
  const lock::Pinned pinned_;
  const std::optional<image::Config> base_config_;
  render::Plan plan_;
  const lock::Access access_;
  const std::map<std::string, util::Path> secrets_;
  Gate gate_;
};

}  // namespace

BuildOutcome build(const BuildRequest& request) {
  refuse_the_impossible(request);
  for (const spec::Component& component : request.spec.components)
    if (!component.path.empty())
      render::require_source({"the component " + component.name, request.spec.folder / component.path, "", true});
  return ImageBuild(request).run();
}

}  // namespace gfxstack::build
