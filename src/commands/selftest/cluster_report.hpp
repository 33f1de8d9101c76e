#pragma once

#include <map>
#include <string>
#include <vector>

#include "commands/selftest/baseline.hpp"
#include "domain/report/finding.hpp"

namespace gfxstack::selftest {

// From worst to best. A node has the worst that applies.
enum class Status { wrong, silent, slow, passed };

// One finding stands for all nodes of which the same is to be said.
struct NodeFinding {
  report::Finding finding;
  std::vector<std::string> nodes;
};

struct ClusterReport {
  std::map<std::string, Status> nodes;
  std::vector<NodeFinding> findings;  // the worst first
  Baseline medians;                   // of the nodes that passed
  bool expects_nodes = false;         // without a list, a silent node cannot be noticed

  std::vector<report::Finding> plain_findings() const;
};

util::Value to_value(const ClusterReport& report);
std::string to_text(const ClusterReport& report, const report::TextStyle& style);

// "24.3 GB/s"
std::string rate_text(double bytes_per_second);

}  // namespace gfxstack::selftest
