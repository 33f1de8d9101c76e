#include "commands/render/plan_writer.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "base/util/lists.hpp"
#include "base/util/some_of.hpp"
#include "commands/render/copied_folder.hpp"
#include "commands/render/replacements.hpp"
#include "domain/catalogue/distributions.hpp"
#include "domain/catalogue/torch_indexes.hpp"
#include "inputs/spec/names.hpp"

namespace gfxstack::render {

PlanWriter::PlanWriter(const spec::Spec& asked, const lock::Pinned& pinned, const data::DataFiles& data_files,
                       const Builder& who_builds)
    : spec(asked),
      pins(pinned.pins),
      choice(pins.choice),
      is_locked(!pinned.lock_text.empty()),
      data(data_files),
      builder(who_builds),
      manager(choice.manager,
              builder.can_mount && (!spec.repositories.empty() || choice.rocm_from == spec::RocmSource::amd_packages)),
      package_removals(spec.image.remove),
      plan{.printer = Printer(data, builder.scripts)} {
  Components components;
  for (const spec::Component& component : spec.components) components.push_back(&component);
  util::append(package_removals, replaced_files(components));
  wheel_removals = package_removals;
  if (!choice.python) return;
  const std::vector<catalogue::TorchIndex> indexes = catalogue::torch_indexes(data);
  if (const catalogue::TorchIndex* index = util::find_named(indexes, choice.python->torch_row))
    util::append(wheel_removals, index->remove);
}

void PlanWriter::add_stage(const std::string& name, const std::string& from, std::string activity,
                           Instructions instructions) {
  for (const Instruction& instruction : instructions) {
    const Scripts* scripts = std::get_if<Scripts>(&instruction);
    if (scripts == nullptr || builder.scripts != ScriptPlace::in_context) continue;
    for (const std::string& script : scripts->names) {
      const util::Path file = util::Path(kScriptFolder) / script;
      if (util::has(plan.programs, file)) continue;
      plan.programs.push_back(file);
      plan.written.emplace_back(file, script_text(data, script));
    }
  }
  plan.stages.push_back({name, from, std::move(activity), std::move(instructions)});
}

// Where it can, the context mirrors the spec's folder, so that the Containerfile builds there too. The folder itself
// cannot be copied whole, since the base's archive lies in it.
std::string PlanWriter::add_source(std::string user, const util::Path& path, const std::string& name,
                                   bool must_be_folder) {
  Source source{.user = std::move(user), .on_disk = spec.folder / path, .must_be_folder = must_be_folder};
  LeftBehind left;
  if (std::error_code ignored; std::filesystem::is_directory(source.on_disk, ignored))
    left = left_behind_in(source.on_disk, spec.folder, catalogue::Secrets(data));
  std::vector<std::string> secrets;
  secrets.reserve(left.secrets.size());
  for (const util::Path& secret : left.secrets)
    secrets.push_back(secret.lexically_relative(std::filesystem::canonical(spec.folder)));
  std::ranges::sort(secrets);
  if (!secrets.empty())
    plan.warnings.push_back(fmt::format("{} does not get {}; a secret is copied only if the spec names that very file",
                                        source.user, util::some_of(secrets, 5)));
  source.left_out = std::move(left.ignored);
  util::append(source.left_out, left.secrets);

  // In the spec's folder, an engine would copy what must stay behind.
  const bool can_stay = path.is_relative() && spec::is_plain_path(path.string()) && path != "." &&
                        *path.begin() != ".." && *path.begin() != kMovedSources && *path.begin() != kScriptFolder &&
                        path != "Containerfile" && secrets.empty() && !left.has_own_ignore_file;
  source.in_context = can_stay ? path : util::Path(kMovedSources) / name;
  return plan.sources.emplace_back(std::move(source)).in_context;
}

// The removal has a stage of its own, so that a new pattern rebuilds nothing.
Copy PlanWriter::copy_into_image(const std::string& stage, const Words& removals) {
  const std::string from = removals.empty() ? stage : "trim-" + stage;
  if (!plan.has_stage(from))
    add_stage(from, stage, "removing the files that stay out of the image",
              {run(arguments(removal_command(removals, "/out/files")))});
  return copy_output_of(from);
}

Run PlanWriter::run_with_network(const Command& command, const std::vector<Mount>& further_mounts) const {
  if (!builder.can_mount && (!further_mounts.empty() || !spec.logins.empty())) {
    throw util::Error(
        "this spec needs BuildKit, because it has credentials, secrets, private files or components that depend on "
        "others",
        "install Docker's buildx, or use Buildah or Podman");
  }
  Run step = run(Command{"with-network"} + command);
  if (builder.can_mount) {
    step.mounts = {{.type = "cache", .id = "gfxstack", .target = "/var/cache/gfxstack"},
                   {.type = "secret", .id = "netrc", .target = "/root/.netrc"},
                   {.type = "secret", .id = "certificates"},
                   {.type = "secret", .id = "mirrors"}};
  }
  util::append(step.mounts, further_mounts);
  return step;
}

Words PlanWriter::packages_for(const Words& needs) const {
  // Before a lock, the version of a base's Python may not be known.
  const std::string python = choice.python && !choice.python->version.empty() ? choice.python->version : "3";
  return catalogue::system_packages(needs, manager.name(), python, data);
}

}  // namespace gfxstack::render
