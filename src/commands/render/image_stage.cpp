#include "commands/render/image_stage.hpp"

#include <fmt/core.h>

#include "base/util/lists.hpp"
#include "base/util/text.hpp"
#include "base/util/version.hpp"
#include "commands/render/guard.hpp"
#include "commands/render/labels.hpp"
#include "commands/render/shell.hpp"
#include "inputs/spec/names.hpp"

namespace gfxstack::render {
namespace {

constexpr std::string_view kLockInImage = "/usr/share/gfxstack/gfxstack.lock";

// A user whom the base does not have would only fail when a container starts.
Instructions make_user(const spec::ImageSettings& image) {
  const std::string name = image.user.substr(0, image.user.find(':'));
  Instructions steps;
  if (!name.empty() && !util::parse_unsigned(name)) steps = run_script_in_image("add-user", {name});
  Words folders = image.serving.volumes;
  if (!image.workdir.empty()) util::add_once(folders, image.workdir);
  for (const std::string& folder : name.empty() ? Words() : folders)
    steps += run({"test", "-e", folder, Shell("|| {"), "mkdir", "-p", folder, Shell("&&"), "chown", image.user, folder,
                  Shell("; }")});
  return steps;
}

Instructions copy_files(PlanWriter& writer) {
  Instructions copies;
  std::size_t number = 0;
  for (const auto& [destination, source] : writer.spec.image.files) {
    const std::string name = spec::is_plain_path(source.filename().string()) ? source.filename().string() : "file";
    const std::string place = writer.add_source(
        "image.files", source, fmt::format("files/{}/{}", ++number, name == "." || name == ".." ? "folder" : name));
    copies += Copy{place, destination};
  }
  return copies;
}

Instructions copy_lock(PlanWriter& writer, const std::string& lock_text) {
  if (lock_text.empty()) return {};
  const std::string own_name = spec::lock_file_of(writer.spec).filename();
  const std::string name = spec::is_plain_path(own_name) ? own_name : "gfxstack.lock";
  writer.plan.written.emplace_back(name, lock_text);
  return {Copy{name, std::string(kLockInImage)}};
}

Instructions start_instructions(PlanWriter& writer) {
  const spec::ImageSettings& image = writer.spec.image;
  std::optional<Words> entrypoint = image.entrypoint;
  std::optional<Words> command = image.cmd;
  // As in a Containerfile, a new entry point does not get the base's command as its arguments.
  if (entrypoint && !command) command.emplace();
  if (image.guard && !entrypoint) {
    const std::optional<image::Config> base =
        writer.plan.debian_base ? image::Config{.command = {"/bin/bash"}} : writer.builder.base_config;
    entrypoint = base ? base->entrypoint : Words();
    if (!command && base) command = base->command;
    if (!base) {
      const std::string problem = "the base " + writer.choice.base.image +
                                  " could not be read, so the guard replaced its entry point and command";
      writer.plan.warnings.push_back(problem + "; pull or lock the base, or set image.entrypoint");
      if (!command) command = Words{"/bin/sh", "-c", "echo \"$0\" >&2; exit 2", problem + "; give a command"};
    }
  }
  Instructions steps;
  if (entrypoint) steps += Exec{"ENTRYPOINT", image.guard ? guarded(*entrypoint) : *entrypoint};
  if (command) steps += Exec{"CMD", *command};
  return steps;
}

// They come after image.run, because some engines discard what a step writes into a volume.
Instructions serving_instructions(const spec::ServingSettings& serving) {
  Instructions steps;
  if (!serving.ports.empty()) steps += Setting{"EXPOSE", serving.ports};
  if (!serving.volumes.empty()) steps += Exec{"VOLUME", serving.volumes};
  if (!serving.stop_signal.empty()) steps += Setting{"STOPSIGNAL", {serving.stop_signal}};
  if (!serving.health_check) return steps;
  const spec::HealthCheck& check = *serving.health_check;
  Healthcheck instruction;
  instruction.options = {fmt::format("--interval={}s", check.interval), fmt::format("--timeout={}s", check.timeout),
                         fmt::format("--start-period={}s", check.start_period),
                         fmt::format("--retries={}", check.retries)};
  instruction.argv = check.path.empty() ? run_bash(check.command).argv
                                        : Words{std::string(kScriptsInImage) + "/check-health",
                                                std::to_string(check.port), check.path};
  return steps + instruction;
}

// The spec's own labels win. There is no date or revision, which would change an image that is otherwise the same.
Pairs standard_labels(const PlanWriter& writer) {
  const spec::Spec& spec = writer.spec;
  Pairs pairs{{"title", spec.name},
              {"description", spec.name + " for " + util::join_words(gpu::target_ids(spec.gpus), "and")}};
  if (!writer.choice.base.image.empty()) pairs.emplace_back("base.name", writer.choice.base.image);
  if (!writer.pins.base_digest.empty()) pairs.emplace_back("base.digest", writer.pins.base_digest);
  for (auto& [name, value] : pairs) name.insert(0, "org.opencontainers.image.");
  std::erase_if(pairs, [&](const auto& pair) {
    return std::ranges::count(spec.image.labels, pair.first, &Pairs::value_type::first) > 0;
  });
  return pairs;
}

Label labels(const PlanWriter& writer) {
  const spec::Spec& spec = writer.spec;
  Pairs pairs = standard_labels(writer);
  util::append(pairs, spec.image.labels);
  util::append(pairs, check_labels(spec));
  pairs.emplace_back(kSpecLabel, spec.name + "@" + spec.digest);
  pairs.emplace_back("gfxstack.version", util::program_version());
  for (const spec::Component& component : spec.components) {
    if (component.is_narrowed)
      pairs.emplace_back(fmt::format("{}.{}", gpu::kGpusLabel, component.name),
                         util::join(gpu::target_ids(component.gpus), ","));
  }
  if (!spec.variant.empty()) pairs.emplace_back("gfxstack.variant", spec.variant);
  return {pairs};
}

// The commands of image.run share one layer, so that what a later one deletes takes no room.
Exec run_commands_of(const spec::ImageSettings& image) {
  Words commands;
  for (const std::string& command : image.run)
    commands.push_back(image.run.size() == 1 ? command : "(\n" + command + "\n)");
  if (!image.remove.empty()) commands.push_back(shell_command(removal_command(image.remove, "")));
  return run_bash(util::join(commands, "\n"));
}

// Each test's stage starts from the one before, and the last one is kTestStage.
void add_test_stages(PlanWriter& writer) {
  const Words& commands = writer.spec.image.test;
  std::string from = kImageStage;
  for (std::size_t number = 1; number <= commands.size(); ++number) {
    const std::string stage = number == commands.size() ? kTestStage : fmt::format("{}-{}", kTestStage, number);
    writer.add_stage(stage, from, "running the image's tests", {run_bash(commands[number - 1])});
    writer.plan.tests.push_back({stage, commands[number - 1]});
    from = stage;
  }
  if (!commands.empty()) writer.add_stage("result", kImageStage, "finishing the image without the test layers", {});
}

}  // namespace

void add_image_stage(PlanWriter& writer, const Instructions& contents, const std::string& lock_text) {
  const spec::ImageSettings& image = writer.spec.image;
  Instructions steps = contents;
  // Each variable has an ENV of its own, so that it can refer to those before it.
  for (const auto& [name, value] : image.env) steps += Env{{{name, value}}};
  steps += make_user(image);
  if (!image.workdir.empty()) steps += Workdir{image.workdir};
  steps += copy_files(writer);
  if (!image.run.empty()) steps += run_commands_of(image);
  if (image.guard) steps += copy_guard(writer);
  if (image.serving.health_check && !image.serving.health_check->path.empty())
    steps += Scripts{{"check-health"}, std::string(kScriptsInImage)};
  steps += copy_lock(writer, lock_text) + labels(writer) + serving_instructions(image.serving);
  if (!image.user.empty()) steps += User{image.user};
  steps += start_instructions(writer);
  writer.add_stage(kImageStage, "runtime", "assembling the image", steps);
  add_test_stages(writer);
  if (!image.warm.empty() && !writer.builder.checks_components)
    writer.plan.warnings.emplace_back(
        "only `gfxstack build` runs image.warm, so this image compiles its kernels as it starts");
}

}  // namespace gfxstack::render
