#pragma once

#include <map>
#include <memory>
#include <string>
#include <vector>

#include "base/codec/disk_cache.hpp"
#include "inputs/inventory/layer_scan.hpp"

namespace gfxstack::inventory {

struct Progress {
  image::Meter done{0};
  image::Meter total{0};  // 0 while it is not known
};

struct ScanCounts {
  std::uint64_t layers_read = 0;
  std::uint64_t layers_cached = 0;
  std::uint64_t files_read_twice = 0;
};

// Gets the facts of layers: from the cache where it can, else by reading them, several at a time.
class Scanner final : public image::LayerSink {
 public:
  Scanner(const binary::ReadOptions& options, codec::DiskCache cache, Progress& progress,
          FirstReader first_reader = {});

  bool knows(const std::string& key) override;
  void take(const image::Layer& layer) override;

  // One result per layer, in order.
  std::vector<std::shared_ptr<const LayerFacts>> scan(const image::Artifact& artifact);

  ScanCounts counts() const { return {layers_read_, layers_cached_, context_.files_read_twice}; }

 private:
  std::string cache_key(const std::string& key, binary::Reading reading) const;
  std::shared_ptr<LayerScan> load(const std::string& key);
  void store(const image::Layer& layer, const LayerScan& scan) const;
  void obtain(const image::Layer& layer, std::shared_ptr<LayerScan>& scan);

  ScanContext context_;
  codec::DiskCache cache_;
  std::string key_prefix_;
  Progress& progress_;
  std::map<std::string, std::shared_ptr<LayerScan>> by_key_;
  std::atomic<std::uint64_t> layers_read_{0};
  std::atomic<std::uint64_t> layers_cached_{0};
};

}  // namespace gfxstack::inventory
