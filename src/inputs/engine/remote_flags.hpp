#pragma once

// Remote builders and registry caches, as each engine wants to be told of them.

#include <string>
#include <vector>

#include "inputs/engine/engine.hpp"

namespace gfxstack::engine {

// Throws if the engine could not use them, which it would often say only at the end of a build.
void require_remotes(const std::string& engine, const Remotes& remotes);

// The start of the command that builds, up to the flags that all engines share.
std::vector<std::string> build_command(const std::string& engine, const Remotes& remotes, const BuildJob& job);

// Returns this machine's registries.conf, with an entry added for each cache server that has no TLS. Buildah's and
// Podman's own option for that would turn off verification for every registry in the build.
std::string registries_conf(const Remotes& remotes);

}  // namespace gfxstack::engine
