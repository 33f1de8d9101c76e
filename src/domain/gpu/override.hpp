#pragma once

// What HSA_OVERRIDE_GFX_VERSION does to a GPU.

#include <string_view>
#include "domain/gpu/target_text.hpp"

namespace gfxstack::gpu {

enum class OverrideEffect {
  none,              // the GPU reports its own name
  other_generation,  // HIP loads that code, but it cannot run
  loses_code,        // the image serves the GPU itself, and not the name that it reports
  needless,          // the image serves both
  stands_in,         // the GPU has no code of its own, and gets what there is for the other name
};

// Returns what an override does that makes the processor `own` report itself as `reported`. `check`, `doctor` and the
// guard all decide by this. It takes plain values, because the guard has no table of GPUs.
inline OverrideEffect judge_override(std::string_view own, std::string_view reported, bool serves_own,
                                     bool serves_reported) {
  if (own == reported) return OverrideEffect::none;
  if (!same_generation(own, reported)) return OverrideEffect::other_generation;
  if (!serves_own) return OverrideEffect::stands_in;
  return serves_reported ? OverrideEffect::needless : OverrideEffect::loses_code;
}

// Returns whether a GPU is judged as the processor that an override makes it report. HIP loads another generation's
// code too, but that code cannot run, so it never makes up for code that the GPU lacks under its own name.
inline bool is_judged_as_reported(std::string_view own, std::string_view reported, bool lacks_own_code) {
  return !lacks_own_code || same_generation(own, reported);
}

}  // namespace gfxstack::gpu
