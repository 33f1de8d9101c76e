#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "base/util/text.hpp"

namespace gfxstack::util {

// "a, b, c and 7 more". One item beyond `most` is named rather than counted.
inline std::string some_of(std::vector<std::string> items, std::size_t most, std::string_view conjunction = "and") {
  if (const std::size_t count = items.size(); count > most + 1) {
    items.resize(most);
    items.push_back(std::to_string(count - most) + " more");
  }
  return join_words(items, conjunction);
}

}  // namespace gfxstack::util
