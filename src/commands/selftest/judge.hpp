#pragma once

// `selftest report` collects the line that the payload printed on each node, and groups the nodes by their setup. It
// then judges each node by its own failures, and by its speeds beside those of its peers and of the baseline.

#include <optional>
#include <string>
#include <vector>

#include "commands/selftest/cluster_report.hpp"
#include "commands/selftest/collector.hpp"

namespace gfxstack::selftest {

struct Expectations {
  std::vector<std::string> nodes;
  std::optional<Baseline> baseline;
  double tolerance = 0.1;  // the share of the usual speed that a copy may lack
};

// Names the nodes that are wrong, slow or silent. Every line counts, also where a node has several.
ClusterReport judge(const Collector& collected, const Expectations& expected);

}  // namespace gfxstack::selftest
