#include "inputs/host/overrides.hpp"

#include <array>
#include <cstdlib>

#include "inputs/host/kernel_text.hpp"

namespace gfxstack::host {

// The run time uses sscanf's %u, which allows blanks and a sign before each number, as strtoul does.
std::optional<std::string> processor_of_override(const std::string& value) {
  std::array<unsigned, 3> parts{};
  const char* rest = value.c_str();
  for (std::size_t i = 0; i < parts.size(); ++i) {
    char* end = nullptr;
    const unsigned long part = std::strtoul(rest, &end, 10);
    if (end == rest || *end != (i < 2 ? '.' : '\0') || part > (i == 0 ? 63 : 255)) return std::nullopt;
    parts[i] = static_cast<unsigned>(part);
    rest = end + 1;
  }
  // 1.16.0 must not be spelt as gfx1100 is.
  if (parts[1] > 15 || parts[2] > 15)
    return "gfx" + std::to_string(parts[0]) + "." + std::to_string(parts[1]) + "." + std::to_string(parts[2]);
  return processor_name(parts[0], parts[1], parts[2]);
}

std::string override_for(std::string_view processor) {
  if (!processor.starts_with("gfx") || processor.size() < 6) return "";
  const auto major = parse_index(processor.substr(3, processor.size() - 5));
  const auto minor = parse_hex(processor.substr(processor.size() - 2, 1));
  const auto stepping = parse_hex(processor.substr(processor.size() - 1));
  if (!major || !minor || !stepping) return "";
  return std::to_string(*major) + "." + std::to_string(*minor) + "." + std::to_string(*stepping);
}

}  // namespace gfxstack::host
