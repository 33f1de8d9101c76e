#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "domain/report/finding.hpp"

namespace gfxstack::report {

inline constexpr std::string_view kBold = "1";

struct Cell {
  std::string text;
  std::string_view colour;
};

// In characters.
std::size_t width_of(std::string_view utf8);

// Columns aligned to the left. Cells are made printable.
std::string table_text(const std::vector<std::vector<Cell>>& rows, const TextStyle& style);

// Prose in lines that fit a terminal, each after `margin`. It is made printable.
std::string wrapped(std::string_view prose, std::string_view margin);

}  // namespace gfxstack::report
