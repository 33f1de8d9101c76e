#pragma once

#include <set>

#include "domain/data/data_files.hpp"
#include "domain/gpu/table.hpp"
#include "inputs/dockerfile/recipe.hpp"

namespace gfxstack::build {

// Returns the list of GPUs for each ARG that the recipe declares for one, in the form that its reader expects. Such an
// ARG is named like a variable that builds read, is assigned to one, or has a list of targets as its default.
dockerfile::BuildArguments gpu_arguments(const dockerfile::Recipe& recipe, const std::vector<gpu::Gpu>& gpus,
                                         const data::DataFiles& data);

// Returns the names that the recipe's ARG and ENV instructions set.
std::set<std::string> variables_set_by(const dockerfile::Recipe& recipe);

}  // namespace gfxstack::build
