#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "domain/report/check_report.hpp"

namespace gfxstack::check {

// Judges the image that `example` describes, in the notation of docs/architecture.md.
report::CheckReport judge_example(std::string_view example);

// "error[rule]: message" for each error and warning.
std::vector<std::string> problems_in(std::string_view example);

// Of the first GPU.
std::string verdict_of(std::string_view example);

}  // namespace gfxstack::check
