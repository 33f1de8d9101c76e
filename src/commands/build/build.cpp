#include "commands/build/build.hpp"

#include <fmt/format.h>

#include "base/util/error.hpp"
#include "base/util/lists.hpp"
#include "base/util/mask.hpp"
#include "base/util/output_file.hpp"
#include "base/util/text.hpp"
#include "commands/build/build_image.hpp"
#include "commands/build/component_check.hpp"
#include "commands/build/last_build.hpp"
#include "commands/build/saved_image.hpp"
#include "commands/build/slimming.hpp"
#include "commands/check/check.hpp"
#include "commands/check/manual.hpp"
#include "commands/render/context.hpp"
#include "commands/render/instructions.hpp"
#include "inputs/spec/names.hpp"

namespace gfxstack::build {
namespace {

// Keeps the latest refused image from being pruned before someone has looked at it.
constexpr std::string_view kRefusedName = "gfxstack-refused:latest";

std::string image_name_of(const BuildRequest& request) {
  const std::string name = request.tag.value_or(request.spec.name);
  if (!spec::is_image_name(name))
    throw util::Error("'" + name + "' cannot name an image", "write [REGISTRY/]NAME[:TAG], with NAME in lower case");
  return util::contains(util::base_name(name), ":")
             ? name
             : name + ":" + (request.spec.variant.empty() || request.tag ? "latest" : request.spec.variant);
}

void refuse_the_impossible(const BuildRequest& request) {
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

report::Finding finding_for(const engine::Step& failed, const std::vector<std::string>& tests) {
  std::string test = failed.instruction;
  for (const std::string& each : tests)
    if (util::trim(render::run_bash(each)) == util::trim(failed.instruction)) test = each;
  return {.rule = std::string(check::kFailedTest.id),
          .message = "this test failed in the finished image: " + util::one_line(util::mask_addresses(test), 300),
          .help = util::mask_addresses(util::join(failed.last_lines, "\n"))};
}

std::string refuse(const engine::Engine& engine, const std::string& id, const BuildRequest& request) {
  engine.tag(id, std::string(kRefusedName));
  const std::string short_id = id.substr(0, 12);
  return fmt::format(
      "refused: the image failed its check, so it was not named {}{}\n"
      "  {} keeps it as {}\n  to inspect it: {}\n  to check it again: {} && gfxstack check refused.tar",
      image_name_of(request), request.output ? " or saved to " + request.output->path.string() : "", engine.name(),
      kRefusedName, engine.shell_hint(short_id), engine.save_hint(short_id, "refused.tar"));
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
        if (finding.rule == "no-gpu-code" && finding.counts()) request.progress("warning: " + finding.message);
      continue;
    }
    const std::string stage = builder.build(stages.build);
    engine.tag(stage, std::string(kRefusedName));
    result.refusal = BuildOutcome{
        std::move(report),
        fmt::format("refused: the component {} failed its check, so nothing after it was built{}\n"
                    "  {} keeps its stage as {}\n  to inspect it: {}",
                    stages.name, traps, engine.name(), kRefusedName, engine.shell_hint(stage.substr(0, 12)))};
    break;
  }
  return result;
}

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
  // Whatever can be found wrong comes before the hours of building.
  const std::string name = image_name_of(request);
  refuse_the_impossible(request);
  for (const spec::Component& component : request.spec.components)
    if (!component.path.empty())
      render::require_source({"the component " + component.name, request.spec.folder / component.path, "", true});
  const engine::Engine engine = engine::Engine::find(request.engine, request.remotes);
  const util::Path home =
      std::filesystem::absolute(request.use_cache ? util::cache_folder("gfxstack") : util::temporary_folder());
  util::make_folders(home);
  const util::ScratchFolder work(home);
  SavedImage saved(engine, request.output, work.path());

  const lock::Locker locker{.data = request.data,
                            .bases = {{engine::ImageStore::of_engine(engine.name())}, request.open},
                            .network = request.open.network,
                            .notify = request.progress};
  const lock::Pinned pinned = lock::pins_for_build(request.spec, locker, request.lock_use);
  const std::optional<image::Config> base_config = config_of_base(pinned.pins, locker.bases, engine);
  const render::Plan plan = render::make_plan(request.spec, pinned, request.data,
                                              {.apt = render::AptSettings::of_this_machine(),
                                               .checks_components = true,
                                               .can_mount = engine.can_mount(),
                                               .guard_program = request.guard_program,
                                               .base_config = base_config});
  if (request.spec.image.guard && !request.spec.image.entrypoint && !plan.debian_base && !base_config)
    throw util::Error(
        "the guard goes in front of the base's entry point, but " + pinned.pins.choice.base.image + " cannot be read",
        "make sure that the engine can pull it, or set image.entrypoint");
  render::require_sources(plan);
  require_no_source_is_replaced(plan, request);
  for (const std::string& warning : plan.warnings) request.progress("warning: " + warning);
  const bool has_health_check = base_config && base_config->has_health_check;
  if (has_health_check && request.output && request.output->format != engine::ImageFile::Format::docker_archive)
    request.progress("warning: the image keeps its base's health check, but the format of " +
                     request.output->location() + " has no place for one");
  const lock::Access access(request.spec, request.open.network);
  const auto secrets = access.secrets_for(plan.containerfile() + plan.repositories, render::secrets_of(request.spec));

  const BuildLog log(request.use_cache ? home / "logs" : home, request.spec.name, request.data, request.progress);
  log.announce(fmt::format("building {} for {} with {}; the log is {}", name,
                           util::join_words(gpu::target_ids(request.spec.gpus), "and"), engine.name(),
                           log.path().string()));
  if (engine.lacks_layers()) {
    log.note(
        engine.name() +
        " stores images with vfs, which copies gigabytes for every step; for overlay, see containers-storage.conf(5)");
  }
  const util::Path context = work.path() / "context";
  std::vector<util::Path> left_out{work.path(), saved.scratch_folder(), home};
  if (request.output) left_out.push_back(request.output->path);
  render::write_context(plan, context, left_out);
  // A base that is only named may have changed, and a cache is exported only by building.
  const bool is_repeatable = (pinned.pins.choice.base.image.empty() || !pinned.lock_text.empty()) &&
                             !request.remotes.cache_to && request.remotes.builder.empty();
  const std::string fingerprint = render::fingerprint_of(context);
  provide_base(plan, context, request.use_cache ? std::optional(home / "bases") : std::nullopt, log);
  engine::BuildJob job{.containerfile = context / "Containerfile",
                       .context = context,
                       .id_file = work.path() / "id",
                       .use_cache = request.use_cache,
                       .has_mounts = util::contains(plan.containerfile(), "RUN --mount"),
                       .keeps_health_check = has_health_check};
  if (job.has_mounts) job.secrets = secrets;
  const util::Path base = plan.debian_base ? context / plan.debian_base->file_name() : "";
  const LastBuild last(
      engine,
      fingerprint +
          (base.empty() ? "" : fmt::format(" {}", std::filesystem::last_write_time(base).time_since_epoch().count())),
      is_repeatable ? request.open.cache : codec::DiskCache());
  std::string id = last.recall().value_or("");
  CheckedComponents components;
  std::optional<engine::Step> failed_test;
  if (id.empty()) {
    StageBuilder builder(
        plan, engine, std::move(job),
        isolation_for(request.spec, pinned.pins, plan, access.mirrors(), request.data, request.isolation), log);
    components = build_components(plan, pinned, builder, engine, work.path(), request);
    if (components.refusal) return *components.refusal;
    id = builder.build(render::kImageStage);
    if (plan.has_stage(render::kTestStage)) failed_test = builder.failure_in(render::kTestStage);
  } else {
    log.announce("nothing has changed since the last build");
  }

  log.announce("checking the image");
  std::string where;
  const auto reviewed = [&](const std::string& image) {
    const std::optional<std::string> location = request.output ? std::nullopt : location_in_engine(engine, image);
    where = location ? *location : saved.save(image, name);
    BuildOutcome result = checked(where, name, base_config, request);
    if (failed_test) result.report.findings.push_back(finding_for(*failed_test, request.spec.image.test));
    check::review(request.accepted, result.report);
    return result;
  };
  BuildOutcome outcome = reviewed(id);
  // A remembered image is not built again, so its tests and component checks would be skipped. It is therefore
  // remembered only if they all passed without an ignore.
  if (request.passes(outcome.report) && !failed_test && !components.needed_ignores) last.remember(id);
  if (request.passes(outcome.report) && !request.spec.image.slim.empty()) {
    log.announce("slimming the image");
    id = slim_in_engine(request.spec, check_of(where, request), engine, work.path(), log);
    outcome = reviewed(id);
  }
  if (!request.passes(outcome.report)) {
    outcome.summary = refuse(engine, id, request);
    return outcome;
  }
  engine.tag(id, name);
  saved.publish(name, log);
  log.discard();
  if (!outcome.summary.empty()) request.progress(outcome.summary);
  if (std::ranges::any_of(outcome.report.gpus, &report::GpuVerdict::is_stopped))
    request.progress(
        "warning: an accepted error makes the image broken, and `gfxstack run` will refuse it unless that is ignored");
  outcome.summary = fmt::format("built {} in {}{}", name, engine.name(),
                                request.output ? ", and saved it to " + request.output->location() : "");
  if (request.remotes.push_to) outcome.summary += ", and pushed it to " + request.remotes.push_to->text();
  return outcome;
}

}  // namespace gfxstack::build
