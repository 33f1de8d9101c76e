#pragma once

// How the command line sets up `run`.

#include "cli/command.hpp"
#include "commands/check/check.hpp"
#include "commands/run/plan.hpp"

namespace gfxstack::cli {

std::vector<Option> run_options();

// Options that contradict each other are an Error.
run::RunRequest run_request_of(const Arguments& arguments);

run::GpuRequest gpu_request_of(const Arguments& arguments);

// It names no artifact yet.
check::Request scan_request(const Arguments& arguments, const run::RunRequest& run_request);

// Docker's, which people type out of habit.
std::map<std::string, std::string> foreign_run_options();

}  // namespace gfxstack::cli
