#pragma once

#include <optional>
#include <set>
#include <string>

#include "commands/build/build_log.hpp"
#include "commands/render/plan.hpp"
#include "inputs/engine/fallback.hpp"

namespace gfxstack::build {

// Makes the plan's Debian base, if it has one, or takes it from `cache`, and puts it into the context.
void provide_base(const render::Plan& plan, const util::Path& context, const std::optional<util::Path>& cache,
                  const BuildLog& log);

struct FailedTest {
  std::string command;
  std::string last_lines;
};

// Has the engine build stages of a complete context.
class StageBuilder {
 public:
  StageBuilder(const render::Plan& plan, const engine::Engine& engine, engine::BuildJob job,
               engine::Isolation isolation, const BuildLog& log);

  // Returns the id of the stage's image, which has no name yet. A step that fails is an Error, which carries `advice`
  // if it is a step of the stage `advised`.
  std::string build(const std::string& stage, const std::string& advised = {}, const std::string& advice = {});
  // Runs the commands of image.test, and returns the first that fails. Any other failure is an Error.
  std::optional<FailedTest> run_tests();

  engine::Sandbox sandbox() const { return isolation_.sandbox; }

 private:
  engine::BuildResult run(const std::string& stage);
  std::string activity_of(std::string_view stage) const;

  const render::Plan& plan_;
  const engine::Engine& engine_;
  engine::BuildJob job_;
  const BuildLog& log_;
  engine::Isolation isolation_;
  std::set<std::string> announced_;
};

}  // namespace gfxstack::build
