#pragma once

// Whether the code serves a device, bundle by bundle.

#include <string>
#include <vector>

#include "commands/check/code_map.hpp"
#include "domain/report/check_report.hpp"

namespace gfxstack::check {

using report::Support;

// One piece of a row on one device: the result of its best file.
struct PieceCoverage {
  const Alternatives* piece = nullptr;
  const CodeFile* file = nullptr;
  Support support = Support::missing;
  std::size_t matched = 0;  // of the file's bundles
  std::string obstacle;     // why code for the device cannot be loaded
};

struct RowCoverage {
  Support support = Support::covered;
  DataState data;  // of the copy of the library that fares worst
  const DataPlace* place = nullptr;
  std::vector<PieceCoverage> gaps;  // pieces that are missing, unknown or partial
};

struct DeviceCoverage {
  gpu::Device device;
  Support verdict = Support::unknown;
  std::vector<RowCoverage> rows;  // in the order of the code map's
};

DeviceCoverage cover(const CodeMap& code, const gpu::Device& device, const inventory::Tree& tree,
                     const catalogue::HipHistory& history);

struct GpuCoverage {
  gpu::Gpu gpu;
  std::vector<DeviceCoverage> modes;
  const gpu::Processor* safe_override = nullptr;  // under whose name a GPU that is not served would be

  // A further line of help, or nothing.
  std::string override_advice() const;
  const DeviceCoverage& usual() const { return modes.front(); }
};

}  // namespace gfxstack::check
