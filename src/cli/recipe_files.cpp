#include "cli/recipe_files.hpp"

#include <algorithm>
#include <set>

#include "base/util/file.hpp"
#include "base/util/stream.hpp"
#include "base/util/text.hpp"
#include "inputs/dockerfile/recipe.hpp"

namespace gfxstack::cli {
namespace {

namespace fs = std::filesystem;

bool is_named_like_recipe(const fs::path& path) {
  const std::string name = util::lower(path.filename().string());
  // Templates, and the files of programs and manuals that are about recipes.
  const bool is_other =
      dockerfile::is_one_of(util::lower(path.extension().string()),
                            {".dockerignore", ".j2", ".jinja", ".in", ".tmpl", ".tpl", ".template", ".md", ".rst",
                             ".yml", ".yaml", ".json", ".py", ".sh", ".go", ".cpp", ".orig"});
  return !is_other && util::matches_any({"dockerfile*", "containerfile*", "*.dockerfile", "*.containerfile", "*.def",
                                         "singularity", "singularity.*", "apptainer"},
                                        name);
}

std::set<std::string> search(const fs::path& folder) {
  std::set<std::string> found;
  std::error_code error;
  for (fs::recursive_directory_iterator at(folder, fs::directory_options::skip_permission_denied, error), end;
       !error && at != end; at.increment(error)) {
    if (dockerfile::is_one_of(at->path().filename().string(), {".git", "node_modules", "site-packages"}))
      at.disable_recursion_pending();
    if (std::error_code ignored; is_named_like_recipe(at->path()) && at->is_regular_file(ignored))
      found.insert(at->path().lexically_normal());
  }
  if (error) throw util::Error("searching " + folder.string() + ": " + error.message());
  return found;
}

}  // namespace

std::string RecipeFile::read() const {
  const util::File file = name == "-" ? util::File::standard_input() : util::File::open(name);
  util::Input input(util::buffered(util::producer_of([&](std::span<char> buffer) { return file.read(buffer); })));
  return std::string(input.read(dockerfile::kLargestRecipe + 1));
}

std::vector<RecipeFile> recipe_files(const std::vector<std::string>& arguments) {
  std::vector<RecipeFile> files;
  std::set<fs::path> seen;
  const auto add = [&](const std::string& name, bool was_found) {
    if (seen.insert(fs::path(name).lexically_normal()).second) files.push_back({name, was_found});
  };
  for (const std::string& argument : arguments) {
    if (std::error_code ignored; argument != "-" && fs::is_directory(argument, ignored)) {
      for (const std::string& name : search(argument)) add(name, true);
    } else {
      add(argument, false);
    }
  }
  return files;
}

}  // namespace gfxstack::cli
