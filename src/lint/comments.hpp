#pragma once

#include <vector>

#include "recipe/recipe.hpp"
#include "report/finding.hpp"

namespace gfxstack::lint {

// Marks the findings that `# gfxstack ignore=ID` comments cover, and adds one for each comment that has no effect.
void apply_comments(const recipe::Recipe& recipe, std::vector<report::Finding>& findings);

}  // namespace gfxstack::lint
