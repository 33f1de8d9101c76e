#pragma once

// What `lint` and `build --file` share.

#include "cli/command.hpp"
#include "commands/lint/lint.hpp"
#include "domain/report/ignore.hpp"

namespace gfxstack::cli {

Option build_argument_option();
Option target_option();

// Reads those two options and --gpu.
lint::Request lint_request(const Arguments& arguments);

// Marks the findings that are ignored. The settings' ignores serve `check` too, so one that matches nothing here is no
// fault. Nor is one on the command line, which may be given for many recipes, unless it names no rule of `known`.
void apply_lint_ignores(std::vector<report::Ignore> ignores, std::vector<report::Finding>& findings,
                        const report::Manual& known = lint::manual());

}  // namespace gfxstack::cli
