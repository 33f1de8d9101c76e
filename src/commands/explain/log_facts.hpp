#pragma once

// What a log says about the machine and the image, apart from its errors.

#include <set>
#include <string>
#include <string_view>

#include "domain/gpu/table.hpp"

namespace gfxstack::explain {

struct LogFacts {
  const gpu::Processor* gpu = nullptr;  // that the program ran on; null if the log names none, or does not tell which
  std::set<std::string> offered;        // the processors of the log's lists, such as those that a library has code for
  bool has_two_kinds = false;           // an integrated GPU is visible beside a discrete one
  bool has_override = false;            // HSA_OVERRIDE_GFX_VERSION has a value
};

LogFacts read_log_facts(std::string_view log, const gpu::Table& table);

}  // namespace gfxstack::explain
