#pragma once

// How the command line and a [check] table set up a check.

#include <optional>
#include <vector>

#include "cli/command.hpp"
#include "commands/check/check.hpp"
#include "commands/check/review.hpp"
#include "commands/doctor/image_facts.hpp"
#include "inputs/spec/check_settings.hpp"

namespace gfxstack::cli {

// For every command that reads an image.
std::vector<Option> scan_options();

// Those, and what else `check` and `diff` share.
std::vector<Option> check_options();

Option config_option();
// From --config, or else from ./gfxstack.toml if there is one.
spec::CheckSettings load_config(const Arguments& arguments);

// It names no artifact yet. If it takes bare names, --env NAME has this process's value.
check::Request request_of(const Arguments& arguments, const spec::CheckSettings& settings,
                          bool takes_bare_names = false);

// Returns the ignores of the settings and of --ignore.
std::vector<report::Ignore> all_ignores(const Arguments& arguments, const spec::CheckSettings& settings);

// Returns those, less the ones that only `test` can use.
std::vector<report::Ignore> ignores_for_check(const Arguments& arguments, const spec::CheckSettings& settings);

// Returns the ignores for `check` and the report of --baseline.
check::Accepted accepted_by(const Arguments& arguments, const spec::CheckSettings& settings);

// The GPUs that the report was asked about, if there is a report.
std::vector<gpu::Gpu> asked_gpus(const std::optional<report::CheckReport>& report, const data::DataFiles& data);

report::CheckReport check_with_progress(check::Request request);

// Reads the image, to be judged under the ignores of --ignore and --config. The request must outlive the result.
std::unique_ptr<doctor::ScannedImage> scan_with_progress(check::Request& request, const Arguments& arguments);

// The rules of every command.
report::Manual whole_manual();

// Marks the findings that --ignore names.
void apply_ignore_options(const Arguments& arguments, std::vector<report::Finding>& findings);

}  // namespace gfxstack::cli
