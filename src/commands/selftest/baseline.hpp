#pragma once

// The speeds that are usual for each setup: among the nodes of one run, or as a file keeps them.

#include <map>
#include <string>
#include <vector>

#include "base/util/file.hpp"
#include "commands/selftest/result.hpp"

namespace gfxstack::selftest {

struct Usual {
  std::size_t nodes = 0;
  std::map<std::string, double, std::less<>> bytes_per_second;  // by copy
};

using Baseline = std::map<Setup, Usual>;

// The median of each copy that more than half of a setup's results measured.
Baseline medians_of(const std::vector<const Result*>& results);

// A list with one entry for each setup.
util::Value to_value(const Baseline& baseline);

std::string to_file_text(const Baseline& baseline);
Baseline load_baseline(const util::Path& file);

}  // namespace gfxstack::selftest
