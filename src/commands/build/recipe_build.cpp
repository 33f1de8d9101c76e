#include "commands/build/recipe_build.hpp"

#include <fmt/core.h>

#include <ranges>

#include "base/util/lists.hpp"
#include "base/util/text.hpp"
#include "commands/build/gate.hpp"
#include "commands/build/gpu_arguments.hpp"
#include "commands/build/step_mounts.hpp"
#include "commands/render/labels.hpp"
#include "inputs/image/engine_image.hpp"
#include "inputs/spec/names.hpp"

namespace gfxstack::build {
namespace {

// The user's arguments win over the list of GPUs.
lint::Request settings_with_gpus(const dockerfile::Recipe& recipe, const BuildRequest& request) {
  lint::Request settings = request.recipe->settings;
  settings.gpus = request.spec.gpus;
  settings.gives_gpus_to_steps = true;
  for (const auto& [name, value] : gpu_arguments(recipe, request.spec.gpus, request.data))
    if (settings.arguments.emplace(name, value).second) request.progress(fmt::format("setting ARG {}={}", name, value));
  return settings;
}

// Returns the pattern of an ignore file for the output, or for every GPU's, if that lies in the context.
std::string pattern_for_output(const BuildRequest& request) {
  if (!request.output || !util::lies_within(request.output->path, request.recipe->context)) return "";
  const util::Path output = util::real_path(request.recipe->output_of_all.value_or(request.output->path))
                                .lexically_relative(util::real_path(request.recipe->context));
  const auto literal = [](const util::Path& path) {
    std::string pattern;
    for (const char c : path.string())
      pattern += util::contains("*?[]\\", {&c, 1}) ? std::string{'\\', c} : std::string{c};
    return pattern;
  };
  return "./" + literal(output.parent_path() / output.stem()) + (request.recipe->output_of_all ? "-gfx*" : "") +
         literal(output.extension()) + "\n";
}

// An engine looks for an ignore file beside the Dockerfile first, and the copy has none. The output is added to it, or
// `COPY . .` would put the last image into the next.
void carry_ignore_file(const BuildRequest& request, const engine::Engine& engine, engine::BuildJob& job) {
  const RecipeRequest& recipe = *request.recipe;
  const bool is_docker = engine.kind() == engine::Kind::docker;
  std::string patterns;
  // Each later one takes the place of the earlier.
  for (const std::string& start : {(recipe.context / "").string(), recipe.file.string()})
    for (const std::string ending : {".dockerignore", ".containerignore"})
      if (std::error_code ignored;
          (!is_docker || ending == ".dockerignore") && std::filesystem::exists(start + ending, ignored))
        patterns = util::read_file(start + ending);
  const std::string file = job.containerfile.string() + ".dockerignore";
  std::string text;
  // Engines drop the slashes at the start of a pattern, but Podman 4 does not in the file of --ignorefile.
  for (const std::string_view line : util::split(patterns, "\r\n"))
    text.append(line.substr(std::min(line.find_first_not_of('/'), line.size()))).append("\n");
  util::write_file(file, text + pattern_for_output(request));
  if (!is_docker) job.options.push_back("--ignorefile=" + file);
}

engine::BuildJob job_for(const BuildRequest& request, const lint::Request& settings, const Workplace& place) {
  const RecipeRequest& recipe = *request.recipe;
  const util::Path folder = place.work.path() / "recipe";
  util::make_folders(folder);
  // Docker's format has a place for all that a Dockerfile can say, and OCI's has not.
  engine::BuildJob job{.containerfile = folder / recipe.file.filename(),
                       .context = std::filesystem::absolute(recipe.context),
                       .id_file = place.work.path() / "id",
                       .use_cache = request.use_cache,
                       .target = settings.target,
                       .has_mounts = true,
                       .keeps_health_check = true,
                       .exports_cache = true,
                       .options = recipe.options};
  for (const auto& [name, value] : settings.arguments)
    if (!recipe.settings.arguments.contains(name)) job.options.push_back(fmt::format("--build-arg={}={}", name, value));
  for (const auto& [name, value] : render::check_labels(request.spec))
    job.options.push_back(fmt::format("--label={}={}", name, value));
  carry_ignore_file(request, place.engine, job);
  return job;
}

// Returns the id of the image, which has no name yet.
std::string run_engine(const engine::BuildJob& job, const std::vector<dockerfile::Trace>& traces,
                       const BuildRequest& request, const engine::Engine& engine, const StepMounts& mounts,
                       Gate& gate) {
  const auto has_shell = [](const dockerfile::Trace& trace) {
    return spec::is_image_reference(trace.image.text) &&
           util::has(trace.steps | std::views::transform(&dockerfile::Step::keyword), "RUN");
  };
  const auto probed = std::ranges::find_if(traces, has_shell);
  engine::Isolation isolation = isolation_for(
      "FROM " + (probed == traces.end() ? "scratch" : probed->image.text) + "\n", {}, request.data, request.isolation);
  const BuildLog& log = gate.log();
  const auto describe = [&](const engine::Step& step) {
    return util::one_line(mounts.hidden_in(step.instruction), 100);
  };
  const engine::BuildObserver observer{
      .on_line = [&](std::string_view line) { log.write(line); },
      .on_step =
          [&](const engine::Step& step) {
            if (step.instruction.starts_with("RUN ")) log.announce(describe(step));
          },
      .on_note = [&](std::string_view note) { log.note(note); },
  };
  const engine::BuildResult result = engine::build_with_fallback(engine, job, observer, isolation);
  gate.sandbox = isolation.sandbox;
  engine::Step failed = result.failed_step;
  for (std::string& line : failed.last_lines) line = mounts.hidden_in(line);
  if (!result.image_id)
    log.fail(failed.instruction.empty() ? "the build with " + engine.name() : "`" + describe(failed) + "`", failed);
  return *result.image_id;
}

}  // namespace

BuildOutcome build_recipe(const BuildRequest& request) {
  refuse_the_impossible(request);
  const std::string file = request.recipe->file;
  require_output_spares(file, request);
  require_output_spares(request.recipe->context, request);
  const std::string bytes = util::read_file(file);
  const dockerfile::Recipe recipe = dockerfile::parse(bytes, file);
  if (recipe.kind != dockerfile::Recipe::Kind::dockerfile)
    throw util::Error(file + " is an Apptainer definition, and not a Dockerfile",
                      "build it with `apptainer build`, and run `gfxstack check` on the result");
  const lint::Request settings = settings_with_gpus(recipe, request);

  BuildOutcome linted;
  linted.report.name = file;
  linted.report.source = report::kRecipeSource;
  linted.report.findings = lint::Linter(request.data).lint(bytes, file, settings);
  request.recipe->apply_ignores(linted.report.findings);
  if (request.accepted.baseline) lint::mark_known(request.accepted.baseline->findings, linted.report.findings);
  report::sort_worst_first(linted.report.findings);
  linted.summary = "refused: " + file + " failed its lint, so nothing was built";
  if (!request.passes(linted.report)) return linted;

  Workplace place(request);
  if (!place.engine.can_mount())
    throw util::Error("--file needs BuildKit, which this docker does not use",
                      "install docker-buildx, and unset DOCKER_BUILDKIT");
  const std::vector<dockerfile::Trace> traces = dockerfile::follow(
      recipe, {settings.arguments, settings.target, [](const std::string&) { return dockerfile::Base(); }});
  const dockerfile::Argument& base = traces[0].image;
  const bool has_base = spec::is_image_reference(base.text) && base.text != "scratch";
  const lock::BaseImages bases({engine::ImageStore::of_engine(place.engine.name())}, request.open);
  const std::optional<image::Config> base_config = config_of_base(has_base ? base.text : "", "", bases, place.engine);
  Gate gate(request, place, base_config);
  gate.announce((base_config && base_config->health_check) ||
                util::has(traces[0].steps | std::views::transform(&dockerfile::Step::keyword), "HEALTHCHECK"));

  StepMounts mounts(recipe, request, place.engine.kind(), place.work.path());
  engine::BuildJob job = job_for(request, settings, place);
  mounts.provide(place.engine, job);
  std::string id;
  const auto build_once = [&] {
    util::write_file(job.containerfile, mounts.added_to(recipe, has_base ? std::optional(base) : std::nullopt));
    id = run_engine(job, traces, request, place.engine, mounts, gate);
    gate.log().announce("checking the image");
    return mounts.traces_in(place.engine, id, check_of("", request));
  };
  StepMounts::Traces left = build_once();
  if (left.lost_preload_list) {
    gate.log().note(place.engine.name() + " deleted the image's own /etc/ld.so.preload; building again to keep it");
    mounts.keep_preload_list();
    left = build_once();
  }
  if (left.clean_config)
    id = image::with_other_config(engine::ImageStore::of_engine(place.engine.name()), *left.clean_config,
                                  place.work.path());
  gate.findings_of_lint = linted.report.findings;
  return gate.finish(id, gate.review(id));
}

}  // namespace gfxstack::build
