#pragma once

#include "recipe/text.hpp"
#include "report/finding.hpp"

namespace gfxstack::lint {

// The span as far as its first line goes.
report::Place place_of(recipe::Span span, const recipe::Lines& lines);

}  // namespace gfxstack::lint
