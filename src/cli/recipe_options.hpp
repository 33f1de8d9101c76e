#pragma once

// The options of `build --file`.

#include "cli/command.hpp"
#include "commands/build/request.hpp"

namespace gfxstack::cli {

// Returns --file and the options that mean something only with it.
std::vector<Option> recipe_options();

// Throws if an option for a Dockerfile is given for a spec, or the other way round.
void refuse_options_of_other_kind(const Arguments& arguments);

// Returns the spec that stands for the command line. `gpus`, if not empty, takes the place of --gpu.
spec::Spec spec_for_recipe(const Arguments& arguments, const std::vector<std::string>& gpus);

build::RecipeRequest recipe_request(const Arguments& arguments, const spec::CheckSettings& settings);

}  // namespace gfxstack::cli
