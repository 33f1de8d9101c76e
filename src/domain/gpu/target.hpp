#pragma once

#include <compare>
#include <optional>
#include <string>
#include <string_view>

namespace gfxstack::gpu {

enum class Setting { any, off, on };

// A target id, such as gfx90a:sramecc+:xnack-. Code may leave a feature open; a device has each one on or off.
struct Target {
  std::string processor;
  Setting sramecc = Setting::any;
  Setting xnack = Setting::any;

  // Accepts processors that are not known, but no malformed, repeated or unknown feature.
  static std::optional<Target> parse(std::string_view id);
  std::string id() const;

  friend bool operator==(const Target&, const Target&) = default;
  friend std::strong_ordering operator<=>(const Target&, const Target&) = default;
};

// Returns whether the features of the code allow it on the device. Either side may leave a feature open.
bool features_agree(const Target& code, const Target& device);

// The processor of code that HIP compiles for the device when it loads it.
inline constexpr std::string_view kSpirv = "amdgcnspirv";

}  // namespace gfxstack::gpu
