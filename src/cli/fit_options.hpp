#pragma once

// How the command line describes what is to be done with a model.

#include "cli/command.hpp"
#include "commands/fit/job.hpp"

namespace gfxstack::cli {

std::vector<Option> job_options();

// An option of the other kind of job is an Error, since it would change nothing.
fit::Job job_of(const Arguments& arguments);

}  // namespace gfxstack::cli
