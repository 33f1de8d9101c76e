#pragma once

// Containerfile text. Whatever a spec says stays a value: it cannot end an instruction or start a command.

#include <string>
#include <string_view>
#include <vector>

#include "domain/data/data_files.hpp"

namespace gfxstack::render {

using Words = std::vector<std::string>;

// The instruction with its words on continued lines.
std::string continued(std::string_view instruction, const Words& words);

// Only ${NAME} expands, and one that is empty leaves no empty element in a path.
std::string env_instruction(const std::string& name, std::string_view value);

// NAME="VALUE" of a LABEL, in which nothing expands.
std::string label_pair(std::string_view name, std::string_view value);

// An instruction in its JSON form.
std::string json_instruction(std::string_view instruction, const Words& words);

// Runs Bash with -e and pipefail.
std::string run_bash(const std::string& script);

// A RUN that writes scripts of data/stage-scripts to /usr/local/bin, so that the Containerfile stands alone.
std::string run_write_scripts(const data::DataFiles& data, const Words& names);

// RUNs that write the lines to a file.
std::string run_write_lines(const Words& lines, std::string_view file);

// A command that deletes what the patterns match below `root`, which is "" for the whole image.
std::string removal_command(const Words& patterns, std::string_view root);

}  // namespace gfxstack::render
