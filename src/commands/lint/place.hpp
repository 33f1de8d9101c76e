#pragma once

#include "domain/report/finding.hpp"
#include "inputs/dockerfile/text.hpp"

namespace gfxstack::lint {

// The span as far as its first line goes.
report::Place place_of(dockerfile::Span span, const dockerfile::Lines& lines);

}  // namespace gfxstack::lint
