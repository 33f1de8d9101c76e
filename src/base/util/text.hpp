#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace gfxstack::util {

// The pieces between any of `separators`, without the empty ones.
std::vector<std::string_view> split(std::string_view text, std::string_view separators);
std::string_view trim(std::string_view text);
std::string lower(std::string_view text);
std::string replace_all(std::string_view text, std::string_view from, std::string_view to);
inline bool contains(std::string_view text, std::string_view part) { return text.find(part) != std::string_view::npos; }
std::optional<std::uint64_t> parse_unsigned(std::string_view text);

template <class Range>
std::string join(const Range& items, std::string_view separator) {
  std::string joined;
  std::string_view between;
  for (const auto& item : items) {
    joined.append(between).append(item);
    between = separator;
  }
  return joined;
}

// "a", "a or b", "a, b or c".
std::string join_words(const std::vector<std::string>& items, std::string_view conjunction);

// "1 file", "2 files".
std::string count_of(std::uint64_t count, std::string_view noun);

// "912 B", "1.3 GB": decimal units, as registries and engines show sizes.
std::string human_bytes(std::uint64_t bytes);

// With each run of white space as one blank, and "..." in place of what goes beyond `limit` bytes.
std::string one_line(std::string_view text, std::size_t limit = std::string::npos);

// The first value of `name` among "Name: value" lines.
std::string header_value(std::string_view lines, std::string_view name);

std::string hex(std::string_view bytes);

struct CodePoint {
  char32_t value = 0;
  std::size_t length = 0;  // in bytes; 0 if they are not UTF-8
};

// Returns the first character of a text that is not empty.
CodePoint decode_utf8(std::string_view text);

// Valid UTF-8 that cannot drive a terminal: control characters, direction overrides and stray bytes become \xNN.
std::string printable(std::string_view text);

// Valid UTF-8: stray bytes become \xNN.
std::string valid_utf8(std::string_view text);

// One word for a POSIX shell, quoted only where needed.
std::string shell_quote(std::string_view word);

// Up to `limit` candidates that `word` could be a misspelling of, the closest first.
std::vector<std::string> nearest(std::string_view word, const std::vector<std::string>& candidates,
                                 std::size_t limit = 1);

// Shell-style matching in which `*` also matches a slash.
bool glob_match(const std::string& pattern, std::string_view text);
bool matches_any(const std::vector<std::string>& patterns, std::string_view text);

// What follows and what precedes the last slash.
std::string_view base_name(std::string_view path);
std::string_view parent_path(std::string_view path);

}  // namespace gfxstack::util
