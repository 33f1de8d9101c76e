#pragma once

#include "commands/lint/subject.hpp"

namespace gfxstack::lint {

// A place where a recipe names a release of ROCm.
struct Mention {
  std::string release;  // "6.4"
  std::string what;     // "the repository"
  Span span;
  bool is_system = false;  // it decides which ROCm the system's packages are
};

// Returns those of the stage's commands, files and variables in the order of the text. The base is not among them.
std::vector<Mention> rocm_mentions(const Subject& subject);

}  // namespace gfxstack::lint
