#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace gfxstack::host {

// With "_N" after it, for the Nth node that the caller can use.
inline constexpr const char* kOverride = "HSA_OVERRIDE_GFX_VERSION";

// "10.3.0" is gfx1030. Nothing for a value that keeps the run time from starting.
std::optional<std::string> processor_of_override(const std::string& value);

// gfx90a is "9.0.10". Empty for a name of another form.
std::string override_for(std::string_view processor);

}  // namespace gfxstack::host
