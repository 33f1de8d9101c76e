#pragma once

#include "commands/fit/job.hpp"
#include "inputs/model_files/model.hpp"

namespace gfxstack::fit {

// Returns the number type to which the job converts the weights, or nothing if it takes them as they are stored.
std::string conversion_of(const model_files::Model& model, const Job& job);

// Returns the weights as the job has them.
model_files::Weights weights_for(const model_files::Model& model, const Job& job);

// Says which weights are missing from those, or returns nothing if none are.
std::string missing_weights(const model_files::Model& model, const Job& job);

}  // namespace gfxstack::fit
