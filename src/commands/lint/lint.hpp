#pragma once

// `lint` parses a recipe and follows each stage into a trace of the commands that would run. A Subject adds what those
// commands install, build and leave behind. Each rule reads the Subject and adds findings, each with its line and
// column in the text.

#include <memory>
#include <string>
#include <vector>

#include "domain/data/data_files.hpp"
#include "domain/gpu/table.hpp"
#include "domain/report/manual.hpp"
#include "inputs/dockerfile/recipe.hpp"

namespace gfxstack::lint {

struct Knowledge;

struct Request {
  dockerfile::BuildArguments arguments;
  std::string target;
  std::vector<gpu::Gpu> gpus;        // if empty, those of the recipe's label
  bool gives_gpus_to_steps = false;  // as `build --file` does
};

class Linter {
 public:
  explicit Linter(const data::DataFiles& data);
  ~Linter();

  // In the order of the text. `name` is each finding's path. A file that cannot be read as a recipe is an Error.
  std::vector<report::Finding> lint(std::string_view bytes, const std::string& name, const Request& request = {}) const;

  // Each finding's `step` is the one that it is about. None is an error, since the image's files have the last word.
  std::vector<report::Finding> lint_history(const std::vector<std::string>& steps) const;

 private:
  std::vector<report::Finding> judge(const dockerfile::Recipe& recipe, const Request& request) const;

  std::unique_ptr<const Knowledge> knowledge_;
};

// Marks the findings that an earlier run had. A finding is known by its rule, its file and its message, wherever its
// lines have moved, and each earlier one excuses only one.
void mark_known(const std::vector<report::Finding>& baseline, std::vector<report::Finding>& findings);

report::Manual manual();

bool has_rule(std::string_view id);

}  // namespace gfxstack::lint
