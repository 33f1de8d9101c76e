#pragma once

// `check` scans an artifact into an inventory of files and their facts, and derives a Subject from it: the GPU code,
// which of it counts, and the processes that would load it. Each rule reads the Subject and adds findings. The verdicts
// follow from the coverage and the findings. Ignores and baselines are applied afterwards, by review.hpp.

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "domain/gpu/table.hpp"
#include "domain/report/check_report.hpp"
#include "inputs/image/open.hpp"
#include "inputs/inventory/scanner.hpp"

namespace gfxstack::check {

// The labels in which an image names its site, and, separated by commas, what else the host supplies.
inline constexpr std::string_view kSiteLabel = "gfxstack.site";
inline constexpr std::string_view kProvidedLabel = "gfxstack.provided";

struct Request {
  std::vector<std::string> artifacts;
  std::vector<gpu::Gpu> gpus;  // if empty, those of the image's label
  data::DataFiles data = data::DataFiles();
  image::OpenOptions open{.cache = codec::DiskCache::of_user()};
  binary::Reading reading = binary::Reading::whole;
  std::map<std::string, std::string> environment;  // laid over the image's
  std::string site;                                // of data/sites.toml
  std::vector<std::string> provided;               // paths or library names that the host supplies
  std::vector<std::string> require;                // packages
  std::vector<std::string> forbid;
  std::vector<gpu::Gpu> unlabelled_gpus;            // stand in for the label of an artifact that has none
  std::optional<std::vector<std::string>> command;  // replaces the image's own
  // The base image's own settings. With them, the errors that the base has by itself become warnings.
  std::optional<image::Config> base_config;
  inventory::Progress* progress = nullptr;
  // The caller has applied the overrides to `gpus`, and judges masks and overrides itself.
  bool gpus_are_as_reported = false;
};

// Throws if the job cannot be done. What is wrong inside a sound artifact is in the report.
report::CheckReport run(const Request& request);

}  // namespace gfxstack::check
