#pragma once

#include "launch/plan.hpp"

namespace gfxstack::launch {

// A plan in one engine's words.
struct CommandLine {
  Words argv;
  Variables environment;  // that the engine needs besides this process's
  Variables secrets;      // likewise, and never shown

  // For a shell.
  std::string text() const;
};

CommandLine command_line(const Plan& plan, const engine::Runner& runner);

}  // namespace gfxstack::launch
