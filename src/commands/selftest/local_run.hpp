#pragma once

#include <functional>
#include <string>
#include <vector>

#include "base/util/file.hpp"

namespace gfxstack::selftest {

// Slurm's name for this node, or else its host name.
std::string this_node();

struct LocalRun {
  std::string line;    // the program's, or one that tells how it died
  std::string errors;  // its standard error
};

// Calls `deliver` once, as soon as there is a line: a process whose GPU has hung may never manage to exit.
// A program that refuses its options, or that succeeds with no line, is an Error.
void run_program(const util::Path& program, const std::string& node, const std::vector<std::string>& options,
                 const std::function<void(const LocalRun&)>& deliver);

}  // namespace gfxstack::selftest
