#pragma once

#include <string_view>

namespace gfxstack::engine {

// The programs that build, keep or start containers.
enum class Kind { buildah, podman, docker, skopeo, apptainer, singularity };

// Returns the kind of the program with that name. Any other name is an Error.
Kind kind_of(std::string_view program);

}  // namespace gfxstack::engine
