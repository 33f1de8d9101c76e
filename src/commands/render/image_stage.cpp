#include "commands/render/image_stage.hpp"

#include <fmt/core.h>

#include "base/util/text.hpp"
#include "base/util/version.hpp"
#include "commands/check/check.hpp"
#include "commands/render/guard.hpp"
#include "inputs/spec/names.hpp"

namespace gfxstack::render {
namespace {

constexpr std::string_view kLockInImage = "/usr/share/gfxstack/gfxstack.lock";

// A name that the base does not have would only fail when a container starts.
std::string make_user(const spec::ImageSettings& image) {
  const std::string name = image.user.substr(0, image.user.find(':'));
  Words commands;
  // Small bases have no useradd.
  if (!name.empty() && !util::parse_unsigned(name)) {
    commands.push_back(fmt::format(R"({{ id {0} >/dev/null 2>&1 || {{ n=1000; \
      while cut -d: -f3 /etc/passwd /etc/group | grep -qx $n; do n=$((n + 1)); done; \
      echo {0}:x:$n:$n::/home/{0}:/bin/bash >> /etc/passwd && install -d -o $n -g $n /home/{0} \
      && {{ grep -q ^{0}: /etc/group || echo {0}:x:$n: >> /etc/group; }}; }}; }})",
                                   name));
  }
  if (!name.empty() && !image.workdir.empty())
    commands.push_back(
        fmt::format("{{ [ -e {0} ] || {{ mkdir -p {0} && chown {1} {0}; }}; }}", image.workdir, image.user));
  return commands.empty() ? "" : "RUN " + util::join(commands, " \\\n && ") + "\n";
}

std::string copy_files(PlanWriter& writer) {
  std::string text;
  std::size_t number = 0;
  for (const auto& [destination, source] : writer.spec.image.files) {
    const std::string name = spec::is_plain_path(source.filename().string()) ? source.filename().string() : "file";
    const std::string place = writer.add_source(
        "image.files", source, fmt::format("files/{}/{}", ++number, name == "." || name == ".." ? "folder" : name));
    text += spec::is_plain_path(destination) ? fmt::format("COPY {} {}\n", place, destination)
                                             : json_instruction("COPY", {place, destination});
  }
  return text;
}

std::string copy_lock(PlanWriter& writer, const std::string& lock_text) {
  if (lock_text.empty()) return "";
  const std::string own_name = spec::lock_file_of(writer.spec).filename();
  const std::string name = spec::is_plain_path(own_name) ? own_name : "gfxstack.lock";
  writer.plan.written.emplace_back(name, lock_text);
  return fmt::format("COPY {} {}\n", name, kLockInImage);
}

std::string start_instructions(PlanWriter& writer) {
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
  std::string text;
  if (entrypoint) text += json_instruction("ENTRYPOINT", image.guard ? guarded(*entrypoint) : *entrypoint);
  if (command) text += json_instruction("CMD", *command);
  return text;
}

std::string labels(const spec::Spec& spec) {
  Words pairs;
  for (const auto& [name, value] : spec.image.labels) pairs.push_back(label_pair(name, value));
  pairs.push_back(label_pair(check::kGpusLabel, util::join(gpu::target_ids(spec.gpus), ",")));
  pairs.push_back(label_pair("gfxstack.spec", spec.name + "@" + spec.digest));
  pairs.push_back(label_pair("gfxstack.version", util::program_version()));
  for (const spec::Component& component : spec.components) {
    if (component.is_narrowed)
      pairs.push_back(label_pair(fmt::format("{}.{}", check::kGpusLabel, component.name),
                                 util::join(gpu::target_ids(component.gpus), ",")));
  }
  if (!spec.variant.empty()) pairs.push_back(label_pair("gfxstack.variant", spec.variant));
  if (!spec.check.site.empty()) pairs.push_back(label_pair(check::kSiteLabel, spec.check.site));
  if (!spec.check.provided.empty())
    pairs.push_back(label_pair(check::kProvidedLabel, util::join(spec.check.provided, ",")));
  return continued("LABEL", pairs);
}

}  // namespace

void add_image_stage(PlanWriter& writer, const std::string& contents, const std::string& lock_text) {
  const spec::ImageSettings& image = writer.spec.image;
  std::string text = contents;
  for (const auto& [name, value] : image.env) text += env_instruction(name, value);
  text += make_user(image);
  if (!image.workdir.empty()) text += "WORKDIR " + image.workdir + "\n";
  text += copy_files(writer);
  if (!image.run.empty()) {
    // One layer, so that what a later command deletes takes no room.
    Words commands;
    for (const std::string& command : image.run)
      commands.push_back(image.run.size() == 1 ? command : "(\n" + command + "\n)");
    if (!image.remove.empty()) commands.push_back(removal_command(image.remove, ""));
    text += run_bash(util::join(commands, "\n"));
  }
  if (image.guard) text += copy_guard(writer);
  text += copy_lock(writer, lock_text) + labels(writer.spec);
  if (!image.user.empty()) text += "USER " + image.user + "\n";
  text += start_instructions(writer);
  writer.add_stage(kImageStage, "runtime", "assembling the image", text);
  if (image.test.empty()) return;

  std::string tests;
  for (const std::string& command : image.test) tests += run_bash(command);
  writer.add_stage(kTestStage, kImageStage, "running the image's tests", tests);
  writer.add_stage("result", kImageStage, "ending without the tests' layers", "");
}

}  // namespace gfxstack::render
