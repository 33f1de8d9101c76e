#include "inputs/dockerfile/text.hpp"

#include <algorithm>
#include <numeric>

namespace gfxstack::dockerfile {

Text Text::of(std::string_view source, std::size_t begin, std::size_t end) {
  Text text;
  text.value_ = source.substr(begin, end - begin);
  text.origins_.resize(text.size());
  std::iota(text.origins_.begin(), text.origins_.end(), static_cast<std::uint32_t>(begin));
  return text;
}

void Text::add(char c, std::uint32_t origin) {
  value_ += c;
  origins_.push_back(origin);
}

void Text::add(std::string_view more, std::uint32_t origin) {
  value_ += more;
  origins_.resize(size(), origin);
}

void Text::add(const Text& more) {
  value_ += more.value_;
  origins_.insert(origins_.end(), more.origins_.begin(), more.origins_.end());
}

std::uint32_t Text::origin(std::size_t index) const { return empty() ? 0 : origins_[std::min(index, size() - 1)]; }

Span Text::span(std::size_t from, std::size_t to) const {
  return {origin(from), std::max(origin(from), origin(std::max<std::size_t>(to, 1) - 1)) + 1};
}

Text Text::part(std::size_t from, std::size_t to) const {
  to = std::min(to, size());
  from = std::min(from, to);
  Text text;
  text.value_ = value_.substr(from, to - from);
  text.origins_.assign(origins_.data() + from, origins_.data() + to);
  return text;
}

Text Text::trimmed() const { return part(value_.find_first_not_of(kBlanks), value_.find_last_not_of(kBlanks) + 1); }

Lines::Lines(std::string_view text) : text_(text) {
  for (std::size_t at = text.find('\n'); at != std::string_view::npos; at = text.find('\n', at + 1))
    starts_.push_back(at + 1);
}

std::size_t Lines::holding(std::size_t offset) const {
  return static_cast<std::size_t>(std::ranges::upper_bound(starts_, offset) - starts_.begin()) - 1;
}

}  // namespace gfxstack::dockerfile
