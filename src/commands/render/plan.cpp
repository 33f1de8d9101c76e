#include "commands/render/plan.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cctype>

#include "base/util/lists.hpp"
#include "base/util/text.hpp"
#include "base/util/version.hpp"
#include "commands/render/component_stages.hpp"
#include "commands/render/image_stage.hpp"
#include "commands/render/python_stages.hpp"
#include "commands/render/shell.hpp"
#include "commands/render/system_stages.hpp"
#include "domain/catalogue/sites.hpp"
#include "inputs/spec/address.hpp"

namespace gfxstack::render {
namespace {

std::string header_of(const PlanWriter& writer) {
  const Plan& plan = writer.plan;
  std::string text = fmt::format("# The image {} for {}, rendered by gfxstack {}.\n", writer.spec.name,
                                 util::join_words(gpu::target_ids(writer.spec.gpus), "and"), util::program_version());
  text += writer.is_locked
              ? "# It is pinned by a lock, but for the distribution's packages.\n"
              : "# It is unpinned: packages come at the versions that the repositories have when it is built.\n";
  const bool has_moved_sources =
      writer.spec.image.selftest || writer.spec.image.guard || writer.builder.scripts == ScriptPlace::in_context ||
      std::ranges::any_of(plan.sources,
                          [](const Source& source) { return *source.in_context.begin() == kMovedSources; });
  text += fmt::format("# Build it in the folder that `gfxstack render --output DIR` writes{}.\n",
                      has_moved_sources ? "" : ", or in the spec's folder");
  if (plan.debian_base) {
    text += fmt::format("# First make the base there:\n#   {}\n",
                        shell_command(plan.debian_base->command(plan.debian_base->file_name())));
  }
  if (!writer.spec.logins.empty()) text += "# It needs credentials: pass --secret id=netrc,src=FILE.\n";
  for (const std::string& name : secrets_of(writer.spec))
    text += fmt::format("# It needs a secret: pass --secret id={},src=FILE.\n", name);
  if (plan.has_stage(kTestStage)) text += "# To run its tests, build it with --target test.\n";
  return text;
}

void add_runtime_stage(PlanWriter& writer, const std::string& foundation) {
  Instructions steps = lasting_packages(writer, python_system_packages(writer), writer.package_removals);
  if (steps.empty() && !writer.spec.image.remove.empty())
    steps += run(arguments(removal_command(writer.spec.image.remove, "")));
  steps += python_environment(writer);
  writer.add_stage("runtime", foundation, "installing the run-time packages",
                   foundation == "base" ? end_of_base(writer) + steps : steps);
}

// The label comes last, so that it changes no layer. An engine removes a stage's ancestors with it.
void label_last_stages(Plan& plan) {
  for (Stage& stage : plan.stages)
    if (stage.name != kImageStage && std::ranges::count(plan.stages, stage.name, &Stage::from) == 0 &&
        !stage.instructions.empty())
      stage.instructions += Label{{{kStageLabel, stage.name}}};
}

void add_origins_in(std::string_view text, Words& origins) {
  for (const std::string_view word : util::split(text, " \t\n\"'=,;()"))
    if (const std::string origin = spec::origin_of(word.substr(std::min(word.find("http"), word.size())));
        !origin.empty())
      util::add_once(origins, origin);
}

}  // namespace

bool Plan::has_stage(std::string_view name) const { return util::find_named(stages, name) != nullptr; }

bool Plan::has_mounts() const {
  const auto mounts = [](const Instruction& each) {
    const Run* step = std::get_if<Run>(&each);
    return step != nullptr && !step->mounts.empty();
  };
  return std::ranges::any_of(stages,
                             [&](const Stage& stage) { return std::ranges::any_of(stage.instructions, mounts); });
}

Words Plan::origins() const {
  Words found;
  add_origins_in(repositories, found);
  for (const Stage& stage : stages) {
    for (const Instruction& instruction : stage.instructions) {
      const Run* step = std::get_if<Run>(&instruction);
      if (step == nullptr) continue;
      for (const Command& command : step->commands)
        for (const Word& word : command) add_origins_in(word.text, found);
    }
  }
  return found;
}

std::string Plan::containerfile() const {
  std::string text = header;
  for (const Stage& stage : stages) {
    text += fmt::format("\n# {}{}.\n{}", static_cast<char>(std::toupper(stage.activity[0])), stage.activity.substr(1),
                        printer.print(stage));
  }
  return text;
}

std::vector<std::string> secrets_of(const spec::Spec& spec) {
  Words names;
  for (const spec::Component& component : spec.components)
    for (const std::string& name : component.secrets) util::add_once(names, name);
  return names;
}

Plan make_plan(const spec::Spec& spec, const lock::Pinned& pinned, const data::DataFiles& data,
               const Builder& builder) {
  // A misspelt site should not have to wait for the build.
  if (!spec.check.site.empty()) catalogue::find_site(spec.check.site, data);
  PlanWriter writer(spec, pinned, data, builder);
  const std::string foundation = add_foundation(writer);
  add_conda_stage(writer, foundation);
  add_runtime_stage(writer, foundation);
  Instructions contents;
  for (const std::string& stage : add_python_stages(writer))
    contents += writer.copy_into_image(stage, writer.wheel_removals);
  add_component_stages(writer, foundation);
  contents += copy_components(writer);
  add_image_stage(writer, contents, pinned.lock_text);
  if (builder.checks_components) label_last_stages(writer.plan);
  if (!spec.logins.empty()) writer.plan.left_out.push_back(spec.file);
  for (const spec::Login& login : spec.logins)
    if (!login.file.empty() && !util::contains(login.user_info, "${")) writer.plan.left_out.push_back(login.file);
  writer.plan.header = header_of(writer);
  return std::move(writer.plan);
}

}  // namespace gfxstack::render
