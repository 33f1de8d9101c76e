#pragma once

#include "commands/slim/rewrite.hpp"

namespace gfxstack::slim {

// What is worse in the result, read back as any artifact is, than in the input: files that differ other than by the
// plan, code that a chosen GPU could have loaded, verdicts, and errors.
std::vector<std::string> find_harm(const check::Subject& before, const report::CheckReport& its_report,
                                   const inventory::Inventory& after, const Plan& plan, const Rewriter& rewriter);

// Returns a line for each damaged file that counts for the verdict.
std::vector<std::string> find_damage(const check::Subject& subject);

}  // namespace gfxstack::slim
