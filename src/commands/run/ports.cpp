#include "commands/run/ports.hpp"

#include <fmt/core.h>

#include "base/util/text.hpp"

namespace gfxstack::run {

std::optional<Port> Port::parse(std::string_view text) {
  Port port;
  if (const std::size_t slash = text.find('/'); slash != std::string_view::npos) {
    port.protocol = text.substr(slash + 1);
    text = text.substr(0, slash);
  }
  const auto take_last_number = [&] {
    constexpr std::uint64_t kLast = 65'535;
    const std::size_t colon = text.rfind(':');
    const std::uint64_t number = util::parse_unsigned(text.substr(colon + 1)).value_or(0);
    text = text.substr(0, colon == std::string_view::npos ? 0 : colon);
    return number > kLast ? 0 : static_cast<unsigned>(number);
  };
  port.inside = take_last_number();
  port.outside = text.empty() ? port.inside : take_last_number();
  port.address = text;
  const bool is_address = text.starts_with('[')
                              ? text.find_first_not_of("[]:.0123456789abcdefABCDEF") == std::string_view::npos
                              : text.find_first_not_of(".0123456789") == std::string_view::npos;
  if (port.inside == 0 || port.outside == 0 || !is_address || (port.protocol != "tcp" && port.protocol != "udp"))
    return std::nullopt;
  return port;
}

std::string Port::text() const {
  return fmt::format("{}{}{}:{}{}", address, address.empty() ? "" : ":", outside, inside,
                     protocol == "tcp" ? "" : "/udp");
}

}  // namespace gfxstack::run
