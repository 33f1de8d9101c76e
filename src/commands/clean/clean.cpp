#include "commands/clean/clean.hpp"

#include "base/util/lists.hpp"
#include "base/util/text.hpp"
#include "commands/build/build.hpp"
#include "commands/render/plan.hpp"
#include "inputs/engine/engine.hpp"
#include "inputs/engine/image_store.hpp"

namespace gfxstack::clean {

namespace fs = std::filesystem;

std::vector<Leftover> leftover_images(const std::string& engine) {
  std::vector<std::string> names;
  if (engine::ImageStore::of_engine(engine).find(build::kRefusedName)) names.emplace_back(build::kRefusedName);
  for (const std::string label : {render::kStageLabel, render::kSpecLabel}) {
    const util::Completed listing = engine::run_or_throw(
        {.argv = {engine, "images", "--quiet", "--filter=dangling=true", "--filter=label=" + label}},
        "list its images");
    for (const std::string_view id : util::split(listing.output, "\n")) util::add_once(names, std::string(id));
  }
  const util::Completed named = engine::run_or_throw(
      {.argv = {engine, "images", "--format", engine == "buildah" ? "{{.Name}}:{{.Tag}}" : "{{.Repository}}:{{.Tag}}"}},
      "list its images");
  for (const std::string_view name : util::split(named.output, " \n"))
    if (name.starts_with(std::string(build::kStepFilesName) + ":")) names.emplace_back(name);
  std::vector<Leftover> images;
  images.reserve(names.size());
  for (const std::string& name : names) images.push_back({engine, name});
  return images;
}

std::vector<Leftover> cache_folders() {
  std::vector<Leftover> folders;
  for (const char* name : {"bases", "facts", "kernels", "logs", "selftest"}) {
    const util::Path folder = util::cache_folder("gfxstack") / name;
    std::error_code error;
    if (!fs::is_directory(fs::symlink_status(folder, error))) continue;
    Leftover& leftover = folders.emplace_back(Leftover{.name = folder});
    for (fs::recursive_directory_iterator entry(folder, fs::directory_options::skip_permission_denied, error), end;
         !error && entry != end; entry.increment(error))
      if (std::error_code gone; fs::is_regular_file(entry->symlink_status(gone)))
        if (const std::uint64_t size = entry->file_size(gone); !gone) leftover.bytes += size;
  }
  return folders;
}

void remove(const Leftover& leftover) {
  if (leftover.engine.empty()) {
    std::error_code error;
    fs::remove_all(leftover.name, error);
    if (error) throw util::Error("cannot remove " + leftover.name + ": " + error.message());
  } else if (engine::ImageStore::of_engine(leftover.engine).find(leftover.name)) {
    engine::run_or_throw({.argv = {leftover.engine, "rmi", leftover.name}}, "remove " + leftover.name);
  }
}

}  // namespace gfxstack::clean
