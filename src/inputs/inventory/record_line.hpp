#pragma once

#include <string>

#include "base/util/text.hpp"

namespace gfxstack::inventory {

// The first field of a line of a Python distribution's RECORD, which is CSV.
inline std::string path_in_record(std::string_view line) {
  if (!line.starts_with('"')) return std::string(line.substr(0, line.find(',')));
  return util::replace_all(line.substr(1, line.rfind('"') - 1), R"("")", R"(")");
}

}  // namespace gfxstack::inventory
