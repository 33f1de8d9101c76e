#include "commands/build/step_mounts.hpp"

#include <fmt/core.h>

#include "base/codec/digest.hpp"
#include "base/util/text.hpp"
#include "commands/build/gpu_arguments.hpp"
#include "commands/build/last_build.hpp"
#include "commands/build/step_files.hpp"
#include "commands/render/gpu_list.hpp"
#include "commands/render/plan.hpp"
#include "domain/catalogue/recipe_facts.hpp"
#include "inputs/inventory/inventory.hpp"

namespace gfxstack::build {
namespace {

constexpr std::string_view kPreloadName = "ld.so.preload";

std::string variables_for(const dockerfile::Recipe& recipe, const BuildRequest& request) {
  const std::set<std::string> own = variables_set_by(recipe);
  std::string text;
  for (const auto& [name, value] :
       render::GpuList(request.spec.gpus, catalogue::build_variables(request.data)).environment()) {
    if (own.contains(name)) text += step_files::kOnlyIfUnset;
    text += fmt::format("{}={}{}", name, value, '\0');
  }
  return text;
}

}  // namespace

StepMounts::StepMounts(const dockerfile::Recipe& recipe, const BuildRequest& request, engine::Kind engine,
                       const util::Path& work)
    : folder_(work / "step-files"), parent_(engine == engine::Kind::docker ? step_files::kParentInDocker : "") {
  std::map<std::string, std::string> files{
      {std::string(step_files::kLibrary), std::string(request.recipe->step_library)},
      {std::string(step_files::kVariables), variables_for(recipe, request)},
      {"/preload", fmt::format("{}{}\n", parent_, step_files::kLibrary)}};
  const catalogue::RecipeFacts facts(request.data);
  for (const std::string& name : facts.detectors)
    files[std::string(step_files::kDetectors) + name] = render::script_text(request.data, "answer-gpu-detection");
  codec::Digester digester;
  for (const auto& [path, content] : files) {
    const util::Path file = folder_ / path.substr(1);
    util::make_folders(file.parent_path());
    util::write_file(file, content);
    digester.update(path + codec::digest_of(content));
  }
  // A step may run as any user, whatever this one's umask is.
  for (const auto& entry : std::filesystem::recursive_directory_iterator(folder_))
    std::filesystem::permissions(entry, std::filesystem::perms{0755});
  std::filesystem::create_symlink("../etc", folder_ / step_files::kFolder.substr(1) / "etc");
  source_ = fmt::format("{}:{}", kStepFilesName, codec::digest_hex(digester.finish()).substr(0, 16));
}

std::string StepMounts::flags() const {
  return fmt::format(
      "--mount=type=bind,from={0},source={1},target={4}{1} "
      "--mount=type=bind,from={0},source=/preload,target={2}/etc/{3}",
      source_, step_files::kFolder, keeps_preload_list_ ? step_files::kFolder : "", kPreloadName, parent_);
}

void StepMounts::provide(const engine::Engine& engine, engine::BuildJob& job) const {
  // A builder of buildx may not see this machine's images. Older engines take no folder, and under SELinux none may.
  if (engine.kind() == engine::Kind::docker && engine.remotes().needs_buildx())
    return job.options.push_back(fmt::format("--build-context={}={}", source_, folder_.string()));
  if (engine.has(source_)) return;
  const engine::BuildJob packing{.containerfile = folder_.parent_path() / "step-files.Containerfile",
                                 .context = folder_,
                                 .id_file = job.id_file,
                                 .options = {"--tag=" + source_}};
  util::write_file(packing.containerfile,
                   fmt::format("FROM scratch\nCOPY . /\nLABEL {}=step-files\n", render::kStageLabel));
  std::string last_line;
  if (engine.without_remotes().build(packing, engine::Sandbox::standard,
                                     [&](std::string_view line) { last_line = line; }) != 0)
    throw util::Error(engine.name() + " could not store the list of GPUs for the build's steps: " + last_line);
}

std::string StepMounts::added_to(const dockerfile::Recipe& recipe,
                                 const std::optional<dockerfile::Argument>& base) const {
  std::map<std::size_t, std::string> additions;  // by their offset in the text
  for (const dockerfile::Stage& stage : recipe.stages) {
    // As in the image of a spec, this marks where the base's history and layers end.
    if (base && stage.base.span().begin == base->span.begin)
      additions[std::min(recipe.source.find('\n', stage.end), recipe.source.size())] =
          fmt::format("\nLABEL {}=\"{}\"", image::kBaseLabel, base->text);
    for (const dockerfile::Instruction& step : stage.instructions) {
      // A step that writes a list of its own must find that file as the image has it.
      const std::string_view text =
          std::string_view(recipe.source).substr(step.span.begin, step.span.end - step.span.begin);
      if (step.keyword == "RUN" && !util::contains(text, kPreloadName))
        additions[step.span.begin + step.keyword.size()] = " " + flags();
    }
  }
  std::string text;
  std::size_t copied = 0;
  for (const auto& [offset, addition] : additions) {
    text.append(recipe.source, copied, offset - copied).append(addition);
    copied = offset;
  }
  return text.append(recipe.source, copied);
}

std::string StepMounts::hidden_in(std::string_view step) const {
  return util::replace_all(util::replace_all(step, flags() + " ", ""), flags(), "");
}

StepMounts::Traces StepMounts::traces_in(const engine::Engine& engine, const std::string& id,
                                         const check::Request& what) const {
  if (engine.kind() == engine::Kind::docker) return {};
  const auto store = engine::ImageStore::of_engine(engine.name());
  const engine::ImageStore reader =
      location_in_engine(engine, id) ? engine::ImageStore::containers().value_or(store) : store;
  // The check that follows finds these layers in the cache.
  image::OpenOptions open = what.open;
  open.known_ids.emplace(id, image::EngineImage{reader, "sha256:" + id});
  const gpu::Table table(what.data);
  inventory::Progress unwatched;
  const auto built = inventory::take_inventory({id}, open, {table, what.reading}, unwatched);
  const image::Artifact& image = built->artifact();
  Traces traces;
  if (std::string clean = hidden_in(image.config.document); clean != image.config.document)
    traces.clean_config = std::move(clean);
  for (std::size_t layer = image.base_layers; layer < image.layers.size(); ++layer)
    if (!util::contains(hidden_in(image.layers[layer].created_by), kPreloadName))
      for (const inventory::FileRecord& file : *built->layers()[layer])
        if (file.entry.path.ends_with(fmt::format("etc/.wh.{}", kPreloadName))) traces.lost_preload_list = true;
  return traces;
}

}  // namespace gfxstack::build
