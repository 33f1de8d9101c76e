#pragma once

#include <map>
#include <string>
#include <vector>

#include "check/check.hpp"
#include "check/coverage.hpp"

namespace gfxstack::check {

// The files of data/ that judging needs.
struct Knowledge {
  explicit Knowledge(const gpu::DataFiles& data) : gpus(data), libraries(data), hip(data) {}

  gpu::Table gpus;
  catalogue::Libraries libraries;
  catalogue::HipHistory hip;
};

// All that a rule may look at. Rules do no I/O.
struct Subject {
  Subject(const inventory::Inventory& taken, const Knowledge& known, const Request& asked);

  const inventory::Inventory& inventory;
  const Knowledge& knowledge;
  const Request& request;
  std::map<std::string, std::string> environment;
  CodeMap code;
  bool gpus_were_asked = false;
  std::vector<GpuCoverage> gpus;  // those asked about, or else all that it has code for
  report::Size size;

  // Empty if it is not set.
  std::string_view variable(const std::string& name) const;
};

// Runs every rule.
report::CheckReport judge(const Subject& subject);

}  // namespace gfxstack::check
