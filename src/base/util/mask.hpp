#pragma once

// Hiding the secrets in text that is about to be shown.

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

namespace gfxstack::util {

// A part of a text.
struct TextRange {
  std::size_t start = 0;
  std::size_t size = 0;
};

// Returns the login, and the tokens in the query, of every address in the text. A part that is only a reference to a
// variable, such as ${TOKEN}, holds no secret and is not returned.
std::vector<TextRange> secrets_in_addresses(std::string_view text);

// Returns the text with *** in place of each range. The ranges may overlap, and may come in any order.
std::string masked(std::string_view text, std::vector<TextRange> ranges);

inline std::string mask_addresses(std::string_view text) { return masked(text, secrets_in_addresses(text)); }

}  // namespace gfxstack::util
