#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "base/util/lists.hpp"

namespace gfxstack::dockerfile {

// Stands, within a value, for any text that cannot be known without building.
inline constexpr char kUnknown = '\x01';
inline constexpr std::string_view kUnknownText{&kUnknown, 1};
inline bool is_known(std::string_view value) { return value.find(kUnknown) == std::string_view::npos; }

inline constexpr std::string_view kBlanks = " \t\r\v\f";
inline bool is_blank(char c) { return kBlanks.find(c) != std::string_view::npos; }

inline bool is_one_of(std::string_view word, std::initializer_list<std::string_view> words) {
  return util::has(words, word);
}

// Bytes of the recipe's source.
struct Span {
  std::uint32_t begin = 0;
  std::uint32_t end = 0;
};

// Text of which each byte knows its place in the source, through joined lines, quotes and `sh -c`.
class Text {
 public:
  static Text of(std::string_view source, std::size_t begin, std::size_t end);

  void add(char c, std::uint32_t origin);
  void add(std::string_view more, std::uint32_t origin);
  void add(const Text& more);

  const std::string& value() const { return value_; }
  std::size_t size() const { return value_.size(); }
  bool empty() const { return value_.empty(); }
  // Past the end, that of the last byte.
  std::uint32_t origin(std::size_t index) const;
  Span span(std::size_t from = 0, std::size_t to = std::string::npos) const;

  Text part(std::size_t from, std::size_t to = std::string::npos) const;
  Text trimmed() const;

 private:
  std::string value_;
  std::vector<std::uint32_t> origins_;
};

// Where each line of a text starts.
class Lines {
 public:
  explicit Lines(std::string_view text);

  std::size_t count() const { return starts_.size(); }
  // Lines count from 0 here.
  std::size_t holding(std::size_t offset) const;
  std::size_t begin(std::size_t line) const { return starts_[line]; }
  std::size_t end(std::size_t line) const { return line + 1 < count() ? starts_[line + 1] - 1 : text_.size(); }
  std::string_view operator[](std::size_t line) const { return text_.substr(begin(line), end(line) - begin(line)); }

 private:
  std::string_view text_;
  std::vector<std::size_t> starts_{0};
};

}  // namespace gfxstack::dockerfile
