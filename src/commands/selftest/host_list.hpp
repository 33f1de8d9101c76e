#pragma once

// Slurm's lists of node names, such as nid[001-100,105],login1.

#include <string>
#include <string_view>
#include <vector>

namespace gfxstack::selftest {

// In the order written. A list that is malformed, or has more than a million names, is an Error.
std::vector<std::string> expand_host_list(std::string_view list);

// Sorted, and each name once.
std::string to_host_list(const std::vector<std::string>& names);

}  // namespace gfxstack::selftest
