#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "report/finding.hpp"

namespace gfxstack::report {

struct Cell {
  std::string text;
  std::string_view colour;
};

// Columns aligned to the left. Cells are made printable.
std::string table_text(const std::vector<std::vector<Cell>>& rows, const TextStyle& style);

}  // namespace gfxstack::report
