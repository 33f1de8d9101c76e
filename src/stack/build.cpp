#include "stack/build.hpp"

#include <fmt/format.h>

#include "check/check.hpp"
#include "check/manual.hpp"
#include "spec/names.hpp"
#include "stack/build_image.hpp"
#include "stack/context.hpp"
#include "stack/instructions.hpp"
#include "stack/saved_image.hpp"
#include "util/error.hpp"
#include "util/text.hpp"

namespace gfxstack::stack {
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
  if (!resolve::must_read_base(request.spec, request.data)) resolve::choose(request.spec, request.data);
}

report::CheckReport check_saved(const std::string& location, const BuildRequest& request) {
  const spec::CheckSettings& settings = request.spec.check;
  check::Request what{.artifacts = {location},
                      .gpus = request.spec.gpus,
                      .data = request.data,
                      .site = settings.site,
                      .provided = settings.provided,
                      .require = settings.require,
                      .forbid = settings.forbid,
                      .excuses_base = true};
  if (!request.use_cache) what.open.cache = {};
  return check::run(what);
}

report::Finding finding_for(const engine::Step& failed, const std::vector<std::string>& tests) {
  std::string test = failed.instruction;
  for (const std::string& each : tests)
    if (util::trim(run_bash(each)) == util::trim(failed.instruction)) test = each;
  return {.rule = std::string(check::kFailedTest.id),
          .message = "this test failed in the finished image: " + util::one_line(test, 300),
          .help = util::join(failed.last_lines, "\n")};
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

}  // namespace

BuildRequest for_one_gpu(BuildRequest request) {
  refuse_the_impossible(request);
  std::string word = util::replace_all(request.spec.gpus.at(0).target.id() + ":", "-:", "-off:");
  word = util::join(util::split(util::replace_all(word, "+", "-on"), ":"), "-");
  const std::string name = image_name_of(request);
  request.tag = name.ends_with(":latest") ? name.substr(0, name.rfind(':') + 1) + word : name + "-" + word;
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
    require_source({"the component " + component.name, request.spec.folder / component.path, "", true});
  const engine::Engine engine = engine::Engine::find(request.engine);
  const util::Path home = std::filesystem::absolute(request.use_cache ? util::cache_folder("gfxstack")
                                                                      : std::filesystem::temp_directory_path());
  util::make_folders(home);
  const util::ScratchFolder work(home);
  SavedImage saved(engine, request.output, work.path());

  const resolve::Locker locker{.data = request.data,
                               .bases = {{engine::ImageStore::of_engine(engine.name())}, request.open},
                               .network = request.open.network,
                               .notify = request.progress};
  const Plan plan =
      make_plan(request.spec, pins_for_build(request.spec, locker, request.lock_use), request.data,
                {.apt = AptSettings::of_this_machine(), .passes_secrets = true, .can_mount = engine.can_mount()});
  require_sources(plan);
  const resolve::Access access(request.spec.logins, request.open.network);

  const BuildLog log(request.use_cache ? home / "logs" : home, request.spec.name, request.progress);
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
  write_context(plan, context, left_out);
  provide_base(plan, context, request.use_cache ? std::optional(home / "bases") : std::nullopt, log);
  engine::BuildJob job{.containerfile = context / "Containerfile",
                       .context = context,
                       .id_file = work.path() / "id",
                       .use_cache = request.use_cache,
                       .has_mounts = util::contains(plan.containerfile(), "RUN --mount")};
  if (job.has_mounts) job.secrets = access.secrets_for(plan.containerfile() + plan.repositories);
  StageBuilder builder(plan, engine, std::move(job), log);
  const std::string id = builder.build(kImageStage);
  const std::optional<engine::Step> failed_test =
      plan.has_stage(kTestStage) ? builder.failure_in(kTestStage) : std::nullopt;

  log.announce("checking the image");
  BuildOutcome outcome{.report = check_saved(saved.save(id, name), request)};
  outcome.report.name = name;
  if (failed_test) outcome.report.findings.push_back(finding_for(*failed_test, request.spec.image.test));
  check::review(request.accepted, outcome.report);
  if (!request.passes(outcome.report)) {
    outcome.summary = refuse(engine, id, request);
    return outcome;
  }
  engine.tag(id, name);
  saved.publish(name);
  log.discard();
  outcome.summary = fmt::format("built {} in {}{}", name, engine.name(),
                                request.output ? ", and saved it to " + request.output->location() : "");
  return outcome;
}

}  // namespace gfxstack::stack
