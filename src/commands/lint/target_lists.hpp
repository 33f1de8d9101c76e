#pragma once

#include "commands/lint/subject.hpp"

namespace gfxstack::lint {

// The GPU targets for which one place in a recipe compiles. A loop's turns count as one.
struct TargetList {
  Span span;
  std::vector<gpu::Target> targets;
  bool is_conditional = false;
  bool is_whole = true;  // no part of it is unknown
};

std::vector<TargetList> target_lists(const Subject& subject);

// Returns the targets if the text is nothing but a list of known ones, and otherwise none.
std::vector<gpu::Target> targets_in(std::string_view text, const gpu::Table& table);

}  // namespace gfxstack::lint
