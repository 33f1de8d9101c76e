#pragma once

#include <optional>
#include <string>
#include <vector>

#include "host/host.hpp"
#include "host/links.hpp"
#include "host/smi.hpp"
#include "report/finding.hpp"
#include "util/value.hpp"

namespace gfxstack::cli {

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

}  // namespace gfxstack::cli
