#pragma once

// The few programs that a script cannot be followed without.

#include <optional>
#include <span>

#include "inputs/dockerfile/trace.hpp"

namespace gfxstack::dockerfile {

// How many of the words belong to a wrapper such as `sudo -u x` or `nice -n 5`; 0 if the first is none.
std::size_t length_of_wrapper(std::span<const Text> words);

// Of `test` and `[`; nothing if it depends on files or on what is unknown.
std::optional<bool> result_of_test(const Command& command);

// What echo, printf, cat and tee print. Anything else prints what is unknown.
std::string output_of(const Command& command, const std::string& input, Base::Shell shell);

struct ShellCall {
  std::string program;
  bool exits_on_error = false;
  bool has_pipefail = false;
  std::optional<std::size_t> script;  // the place of the word that -c runs, which may be past the last
  bool runs_file = false;
};

// Nothing if the words do not call sh, bash or dash.
std::optional<ShellCall> shell_call(std::span<const Text> words);

}  // namespace gfxstack::dockerfile
