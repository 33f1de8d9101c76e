#include "stack/build.hpp"

#include <fmt/format.h>

#include "check/check.hpp"
#include "spec/names.hpp"
#include "stack/build_image.hpp"
#include "stack/context.hpp"
#include "stack/saved_image.hpp"
#include "util/error.hpp"
#include "util/text.hpp"

namespace gfxstack::stack {
namespace {

// Keeps the latest refused image from being pruned before someone has looked at it.
constexpr std::string_view kRefusedName = "gfxstack-refused:latest";

std::string full_name(const BuildRequest& request) {
  const std::string name = request.tag.value_or(request.spec.name);
  if (!spec::is_image_name(name))
    throw util::Error("'" + name + "' cannot name an image", "write [REGISTRY/]NAME[:TAG], with NAME in lower case");
  return util::contains(util::base_name(name), ":") ? name : name + ":latest";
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

std::string refuse(const engine::Engine& engine, const std::string& id, const BuildRequest& request) {
  engine.tag(id, std::string(kRefusedName));
  const std::string short_id = id.substr(0, 12);
  return fmt::format(
      "refused: the image failed its check, so it was not named {}{}\n"
      "  {} keeps it as {}\n  to inspect it: {}\n  to check it again: {} && gfxstack check refused.tar",
      full_name(request), request.output ? " or saved to " + request.output->path.string() : "", engine.name(),
      kRefusedName, engine.shell_hint(short_id), engine.save_hint(short_id, "refused.tar"));
}

}  // namespace

BuildOutcome build(const BuildRequest& request) {
  // Whatever can be found wrong comes before the hours of building.
  const std::string name = full_name(request);
  const Plan plan = make_plan(request.spec, request.data, AptSettings::of_this_machine());
  require_sources(plan);
  const engine::Engine engine = engine::Engine::find(request.engine);
  const util::Path home = std::filesystem::absolute(request.use_cache ? util::cache_folder("gfxstack")
                                                                      : std::filesystem::temp_directory_path());
  util::make_folders(home);
  const util::ScratchFolder work(home);
  SavedImage saved(engine, request.output, work.path());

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
  const std::string id = build_image(plan, engine,
                                     {.containerfile = context / "Containerfile",
                                      .context = context,
                                      .id_file = work.path() / "id",
                                      .use_cache = request.use_cache},
                                     log);

  log.announce("checking the image");
  BuildOutcome outcome{.report = check_saved(saved.save(id, name), request)};
  outcome.report.name = name;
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
