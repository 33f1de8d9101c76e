#pragma once

#include <atomic>
#include <vector>

#include "inputs/inventory/facts.hpp"

namespace gfxstack::inventory {

// Beyond this many files in an artifact, it is refused.
inline constexpr std::uint64_t kMostFiles = 5'000'000;

// Stands in for a layer's read() when that is scanned, for a caller who has its own use for the files that go by.
using FirstReader = std::function<void(const image::Layer&, const image::Visitor&, image::Meter&)>;

// What the scans of one artifact's layers share.
struct ScanContext {
  binary::ReadOptions options;
  image::Meter& meter;
  FirstReader first_reader;  // may be empty
  std::atomic<std::uint64_t> files{0};
  std::atomic<std::uint64_t> files_read_twice{0};
  std::atomic<bool> cancelled{false};

  void count_files(std::uint64_t count);
};

struct LayerScan {
  LayerFacts files;
  std::vector<std::size_t> incomplete;  // the files that one pass could not tell about; they are marked as damaged
};

LayerScan scan_layer(const image::Layer& layer, ScanContext& context);

// Reads the layer once more for the incomplete files.
void complete_scan(const image::Layer& layer, ScanContext& context, LayerScan& scan);

}  // namespace gfxstack::inventory
