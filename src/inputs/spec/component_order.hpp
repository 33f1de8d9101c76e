#pragma once

#include <string>
#include <vector>

namespace gfxstack::spec {

// From each component, in the spec's order, to those that it needs.
using ComponentGraph = std::vector<std::pair<std::string, std::vector<std::string>>>;

// These components and all that they need, each after its needs. A circle is an Error that shows it.
std::vector<std::string> build_order(const ComponentGraph& graph, const std::vector<std::string>& wanted);

}  // namespace gfxstack::spec
