#pragma once

// Remote builders and registry caches, as each engine wants to be told of them.

#include <string>
#include <vector>

#include "engine/engine.hpp"

namespace gfxstack::engine {

// Throws if the engine could not use them, which it would often say only at the end of a build.
void require_remotes(const std::string& engine, const Remotes& remotes);

// The start of the command that builds, up to the flags that all engines share.
std::vector<std::string> build_command(const std::string& engine, const Remotes& remotes, const BuildJob& job);

}  // namespace gfxstack::engine
