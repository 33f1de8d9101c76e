#include "base/util/version.hpp"

#include <algorithm>
#include <charconv>

namespace gfxstack::util {

std::string_view program_version() { return PROJECT_VERSION; }

Version::Version(std::string_view text) {
  while (true) {
    unsigned value = 0;
    const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value);
    if (error != std::errc{}) return;
    parts_.push_back(value);
    text.remove_prefix(static_cast<std::size_t>(end - text.data()));
    if (!text.starts_with('.')) return;
    text.remove_prefix(1);
  }
}

std::string Version::major_minor() const { return std::to_string(part(0)) + "." + std::to_string(part(1)); }

std::strong_ordering Version::operator<=>(const Version& other) const {
  for (std::size_t i = 0; i < std::max(parts_.size(), other.parts_.size()); ++i)
    if (part(i) != other.part(i)) return part(i) <=> other.part(i);
  return std::strong_ordering::equal;
}

}  // namespace gfxstack::util
