#pragma once

// The result of `check --each`: many images, each judged alone. docs/fleets.md describes it.

#include <optional>
#include <string>
#include <vector>

#include "domain/report/saved_report.hpp"

namespace gfxstack::report {

// Nodes that are scheduled as one. An image serves them as well as it serves the worst of their GPUs.
struct Pool {
  std::string name;
  std::vector<gpu::Gpu> gpus;
};

struct Fleet {
  std::vector<CheckReport> images;
  std::vector<Unreadable> unreadable;
  std::vector<Pool> pools;     // that the user named
  std::vector<gpu::Gpu> gpus;  // that the user named beside them
};

// Returns nothing if the image was not judged for every GPU of the pool.
std::optional<Support> verdict_on(const Pool& pool, const CheckReport& image);

std::string to_text(const Fleet& fleet, const TextStyle& style);
std::string to_markdown(const Fleet& fleet, bool verbose);
std::string to_html(const Fleet& fleet);
util::Value to_value(const Fleet& fleet);

// Returns the findings of all images, each with its image's name in front of its message.
std::vector<Finding> findings_of(const Fleet& fleet);

}  // namespace gfxstack::report
