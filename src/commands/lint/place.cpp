#include "commands/lint/place.hpp"

#include <algorithm>

namespace gfxstack::lint {
namespace {

bool continues_character(char c) { return (static_cast<unsigned char>(c) & 0xc0U) == 0x80U; }

std::size_t characters_in(std::string_view text) {
  return text.size() - static_cast<std::size_t>(std::ranges::count_if(text, continues_character));
}

}  // namespace

report::Place place_of(dockerfile::Span span, const dockerfile::Lines& lines) {
  constexpr std::size_t kMostBeside = 60;
  constexpr std::size_t kMostMarked = 120;
  constexpr std::size_t kLongestCounted = 10'000;
  const std::size_t line = lines.holding(span.begin);
  const std::string_view text = lines[line];
  const std::size_t begin = std::min<std::size_t>(span.begin - lines.begin(line), text.size());
  std::string_view marked = text.substr(begin, span.end - span.begin);
  if (span.end > lines.end(line)) marked = marked.substr(0, marked.find_last_not_of(" \t\\") + 1);

  const auto boundary = [&](std::size_t at) {
    while (at < text.size() && continues_character(text[at])) ++at;
    return std::min(at, text.size());
  };
  const std::size_t first = begin > kMostBeside ? boundary(begin - kMostBeside) : 0;
  const std::size_t end = boundary(begin + std::min(marked.size(), kMostMarked));
  const std::size_t last = boundary(end + kMostBeside);
  const std::size_t column = 1 + (begin > kLongestCounted ? begin : characters_in(text.substr(0, begin)));
  return {.line = line + 1,
          .column = column,
          .end_column = column + std::max<std::size_t>(characters_in(marked.substr(0, kLongestCounted)), 1),
          .before = (first > 0 ? "..." : "") + std::string(text.substr(first, begin - std::min(first, begin))),
          .marked = std::string(text.substr(begin, end - begin)),
          .after = std::string(text.substr(end, last - end)) + (last < text.size() ? "..." : "")};
}

}  // namespace gfxstack::lint
