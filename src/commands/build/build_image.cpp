#include "commands/build/build_image.hpp"

#include <algorithm>
#include <utility>

#include "base/util/error.hpp"
#include "base/util/output_file.hpp"
#include "base/util/process.hpp"
#include "base/util/text.hpp"

namespace gfxstack::build {
namespace {

void bootstrap(const render::DebianBase& base, const util::Path& archive, const BuildLog& log) {
  if (!util::find_program("mmdebstrap")) {
    throw util::Error("a Debian base needs mmdebstrap, which is not installed",
                      "install mmdebstrap and debian-archive-keyring, or start from an image with base.image");
  }
  const std::string activity = "making the base " + base.file_name() + " with mmdebstrap";
  log.announce(activity);
  const util::ScratchFolder scratch(archive.parent_path());
  const util::Path partial = scratch.path() / base.file_name();  // mmdebstrap goes by the extension
  engine::Step step;
  const int status =
      util::run_by_line({.argv = base.command(partial), .merge_errors = true}, [&](std::string_view line) {
        log.write(line);
        step.add_line(line);
      });
  if (status != 0) log.fail(activity, step);
  std::filesystem::rename(partial, archive);
}

}  // namespace

void provide_base(const render::Plan& plan, const util::Path& context, const std::optional<util::Path>& cache,
                  const BuildLog& log) {
  if (!plan.debian_base) return;
  const util::Path in_context = context / plan.debian_base->file_name();
  const util::Path archive = cache ? *cache / plan.debian_base->cache_name() : in_context;
  util::make_folders(archive.parent_path());
  if (!std::filesystem::exists(archive)) bootstrap(*plan.debian_base, archive, log);
  if (!cache) return;
  std::error_code cannot_link;
  std::filesystem::create_hard_link(archive, in_context, cannot_link);
  if (cannot_link) std::filesystem::copy_file(archive, in_context);
}

StageBuilder::StageBuilder(const render::Plan& plan, const engine::Engine& engine, engine::BuildJob job,
                           engine::Isolation isolation, const BuildLog& log)
    : plan_(plan), engine_(engine), job_(std::move(job)), log_(log), isolation_(std::move(isolation)) {}

std::string StageBuilder::activity_of(std::string_view stage) const {
  const auto found = std::ranges::find(plan_.stages, stage, &render::Stage::name);
  return found == plan_.stages.end() ? "the build with " + engine_.name() : found->activity;
}

engine::BuildResult StageBuilder::run(const std::string& stage) {
  const engine::BuildObserver observer{
      .on_line = [&](std::string_view line) { log_.write(line); },
      .on_step =
          [&](const engine::Step& step) {
            // Buildah starts these early, and they only wait for another stage.
            if (step.instruction.starts_with("FROM ") || step.instruction.starts_with("COPY --from")) return;
            if (const std::string activity = activity_of(step.stage); announced_.insert(activity).second)
              log_.announce(activity);
          },
      .on_note = [&](std::string_view note) { log_.note(note); },
  };
  job_.target = stage;
  job_.exports_cache = stage == render::kImageStage;
  job_.keeps_image = stage != render::kTestStage;
  engine::BuildResult result = engine::build_with_fallback(engine_, job_, observer, isolation_);
  // A later target goes on from what this one has just made.
  job_.use_cache = true;
  return result;
}

std::string StageBuilder::build(const std::string& stage, const std::string& advised, const std::string& advice) {
  const engine::BuildResult result = run(stage);
  if (!result.image_id) {
    const engine::Step& step = result.failed_step;
    log_.fail(activity_of(step.stage), step, step.stage == advised ? advice : "");
  }
  return *result.image_id;
}

std::optional<FailedTest> StageBuilder::run_tests() {
  if (plan_.tests.empty()) return std::nullopt;
  const engine::BuildResult result = run(render::kTestStage);
  if (result.image_id) return std::nullopt;
  const engine::Step& step = result.failed_step;
  const auto test = std::ranges::find(plan_.tests, step.stage, &render::Test::stage);
  if (test == plan_.tests.end()) log_.fail(activity_of(step.stage), step);
  return FailedTest{test->command, util::join(step.last_lines, "\n")};
}

}  // namespace gfxstack::build
