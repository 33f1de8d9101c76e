#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace gfxstack::run {

// A port of the container, and where it is reached from outside.
struct Port {
  std::string address;  // empty for all of the host's
  unsigned outside = 0;
  unsigned inside = 0;
  std::string protocol = "tcp";

  // Reads [[ADDRESS:]OUTSIDE:]INSIDE[/tcp|/udp]. A lone port has the same number outside.
  static std::optional<Port> parse(std::string_view text);
  // Returns it as engines and Compose take it.
  std::string text() const;
};

}  // namespace gfxstack::run
