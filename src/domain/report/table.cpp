#include "domain/report/table.hpp"

#include <algorithm>
#include <utility>

#include "base/util/text.hpp"

namespace gfxstack::report {
namespace {

constexpr std::size_t kGap = 3;

}  // namespace

std::size_t width_of(std::string_view utf8) {
  const auto starts_character = [](char c) { return (static_cast<unsigned char>(c) & 0xC0U) != 0x80; };
  return static_cast<std::size_t>(std::ranges::count_if(utf8, starts_character));
}

std::string table_text(const std::vector<std::vector<Cell>>& rows, const TextStyle& style) {
  std::vector<std::size_t> widths;
  for (const std::vector<Cell>& row : rows) {
    widths.resize(std::max(widths.size(), row.size()));
    for (std::size_t i = 0; i < row.size(); ++i)
      widths[i] = std::max(widths[i], width_of(util::printable(row[i].text)));
  }
  std::string text;
  for (const std::vector<Cell>& row : rows) {
    for (std::size_t i = 0; i < row.size(); ++i) {
      const std::string cell = util::printable(row[i].text);
      text += style.paint(cell, row[i].colour);
      if (i + 1 < row.size()) text.append(widths[i] - width_of(cell) + kGap, ' ');
    }
    text += '\n';
  }
  return text;
}

std::string wrapped(std::string_view prose, std::string_view margin) {
  constexpr std::size_t kWidth = 100;
  std::string text;
  std::string line;
  for (const std::string_view word : util::split(prose, " \n")) {
    if (!line.empty() && width_of(line) + 1 + width_of(word) > kWidth) text += std::exchange(line, "") + '\n';
    line.append(line.empty() ? margin : " ").append(util::printable(word));
  }
  return line.empty() ? text : text + line + '\n';
}

}  // namespace gfxstack::report
