#pragma once

// Which engine can do which job, and what it takes for the settings that are left out.

#include "commands/fit/facts.hpp"
#include "commands/fit/job.hpp"
#include "commands/fit/machine.hpp"
#include "inputs/model_files/model.hpp"

namespace gfxstack::fit {

std::string_view name_of(Engine engine);

// Returns the first thing in the job that the engine cannot do, such as "--kv-type fp8", or nothing if it can do all.
std::string unsupported_by(Engine engine, const Job& job, const model_files::Model& model);

// Fills in the defaults. Unless an engine is named, it takes the first that can do the job. Throws Error if none can.
Job settled(Job job, const model_files::Model& model, const Machine& machine, const Facts& facts);

}  // namespace gfxstack::fit
