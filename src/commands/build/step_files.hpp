#pragma once

// The files that `build --file` mounts into each RUN step, and that src/stand_in/build_step reads.

#include <string_view>

namespace gfxstack::build::step_files {

// Under Docker, the paths below are inside this folder, which is no part of the image. Docker 20 would otherwise leave
// the mount point behind. Buildah's chroot isolation cannot do the same, because there it is the host's folder.
inline constexpr std::string_view kParentInDocker = "/dev";

inline constexpr std::string_view kFolder = "/.gfxstack";
inline constexpr std::string_view kLibrary = "/.gfxstack/build_step.so";
// Holds NAME=VALUE for each variable, ended by a NUL.
inline constexpr std::string_view kVariables = "/.gfxstack/variables";
// Stands before a variable that the recipe sets too, whose own value is to be kept.
inline constexpr char kOnlyIfUnset = '?';
// Holds a shell script under the name of each program that looks for GPUs.
inline constexpr std::string_view kDetectors = "/.gfxstack/detectors/";

}  // namespace gfxstack::build::step_files
