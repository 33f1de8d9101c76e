#pragma once

#include "commands/run/plan.hpp"

namespace gfxstack::run {

// A plan in one engine's words.
struct CommandLine {
  Words argv;
  doctor::Variables environment;  // that the engine needs besides this process's
  doctor::Variables secrets;      // likewise, and never shown

  // For a shell.
  std::string text() const;
};

CommandLine command_line(const Plan& plan, const engine::Runner& runner);

}  // namespace gfxstack::run
