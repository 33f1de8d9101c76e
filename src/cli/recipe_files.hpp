#pragma once

#include <string>
#include <vector>

namespace gfxstack::cli {

struct RecipeFile {
  std::string name;        // "-" for standard input
  bool was_found = false;  // in a folder, by its name alone

  // At most one byte more than a recipe may have.
  std::string read() const;
};

// Each once, and those of a folder in the order of their names.
std::vector<RecipeFile> recipe_files(const std::vector<std::string>& arguments);

}  // namespace gfxstack::cli
