#pragma once

#include <optional>
#include <string>
#include <vector>

#include "base/util/value.hpp"
#include "domain/report/finding.hpp"
#include "inputs/host/host.hpp"
#include "inputs/host/links.hpp"
#include "inputs/host/smi.hpp"

namespace gfxstack::gpus {

// All that `gpus` found out.
struct GpusReport {
  host::Host host;
  std::optional<std::vector<host::Link>> links;
  std::vector<host::SmiGpu> bare_cards;
  std::optional<host::SmiAnswer> fallback;  // only without a KFD topology
  std::optional<host::SmiAnswer> nvidia;
  std::string checked_against;  // a tool
  std::vector<std::string> disagreements;
};

util::Value to_value(const GpusReport& report);
std::string to_text(const GpusReport& report, const report::TextStyle& style);

}  // namespace gfxstack::gpus
