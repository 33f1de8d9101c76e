#pragma once

#include <vector>

#include "domain/report/finding.hpp"
#include "inputs/dockerfile/recipe.hpp"

namespace gfxstack::lint {

// Marks the findings that `# gfxstack ignore=ID` comments cover, and adds one for each comment that has no effect.
void apply_comments(const dockerfile::Recipe& recipe, std::vector<report::Finding>& findings);

}  // namespace gfxstack::lint
