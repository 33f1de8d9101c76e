#include "inputs/inventory/scanner.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <condition_variable>
#include <mutex>
#include <set>

#include "base/codec/content_hash.hpp"
#include "base/util/pack.hpp"
#include "base/util/parallel.hpp"

namespace gfxstack::inventory {
namespace {

constexpr std::string_view kScannerHash =
#include "scanner_hash.inc"
    ;

// Each running layer holds a few megabytes of buffers, and at worst one file's excerpt.
constexpr std::size_t kMostLayersAtOnce = 6;

// Empty if nothing vouches for the layer's content, as for a folder.
std::string key_of(const image::Layer& layer) {
  if (layer.digest.empty()) return layer.identity;
  return layer.is_verified ? layer.digest : image::unverified_key(layer.digest);
}

// While one thread reads a layer, others that need it wait, and then find it in the cache.
class LayerTurn {
 public:
  explicit LayerTurn(std::string key) : key_(std::move(key)) {
    std::unique_lock lock(mutex);
    ended.wait(lock, [&] { return key_.empty() || being_read.insert(key_).second; });
  }
  ~LayerTurn() {
    const std::scoped_lock lock(mutex);
    being_read.erase(key_);
    ended.notify_all();
  }
  LayerTurn(const LayerTurn&) = delete;
  LayerTurn& operator=(const LayerTurn&) = delete;

 private:
  static inline std::mutex mutex;
  static inline std::condition_variable ended;
  static inline std::set<std::string> being_read;
  std::string key_;
};

// A local file can rot after its digest was verified, so that is remembered for the very file.
std::string verified_key(const image::Layer& layer) { return "verified " + layer.digest + " " + layer.identity; }

}  // namespace

Scanner::Scanner(const binary::ReadOptions& options, codec::DiskCache cache, Progress& progress,
                 FirstReader first_reader)
    : context_{.options = options, .meter = progress.done, .first_reader = std::move(first_reader)},
      cache_(std::move(cache)),
      key_prefix_(fmt::format("layer {} {} ", kScannerHash, codec::content_hash(options.table.source_text()))),
      progress_(progress) {}

std::string Scanner::cache_key(const std::string& key, binary::Reading reading) const {
  return fmt::format("{}{} {}", key_prefix_, static_cast<int>(reading), key);
}

std::shared_ptr<LayerScan> Scanner::load(const std::string& key) {
  // The facts of a more thorough reading serve too.
  std::optional<std::string> bytes;
  for (const binary::Reading reading : {binary::Reading::deep, binary::Reading::whole, binary::Reading::quick})
    if (!bytes && !key.empty() && reading >= context_.options.reading) bytes = cache_.load(cache_key(key, reading));
  if (!bytes) return nullptr;
  auto scan = std::make_shared<LayerScan>();
  util::Unpacker(*bytes).get(scan->files);
  context_.count_files(scan->files.size());
  ++layers_cached_;
  return scan;
}

void Scanner::store(const image::Layer& layer, const LayerScan& scan) const {
  if (key_of(layer).empty() || !scan.incomplete.empty()) return;
  util::Packer packer;
  packer.put(scan.files);
  cache_.store(cache_key(key_of(layer), context_.options.reading), packer.take());
  if (!layer.digest.empty() && !layer.identity.empty()) cache_.store(verified_key(layer), "");
}

bool Scanner::knows(const std::string& key) {
  std::shared_ptr<LayerScan>& scan = by_key_[key];
  if (!scan) scan = load(key);
  return scan != nullptr;
}

void Scanner::take(const image::Layer& layer) try {
  const auto scan = std::make_shared<LayerScan>(scan_layer(layer, context_));
  ++layers_read_;
  store(layer, *scan);
  by_key_[layer.digest] = scan;
} catch (const util::Error& error) {
  throw error.within(layer.name);
}

void Scanner::obtain(const image::Layer& layer, std::shared_ptr<LayerScan>& scan) {
  if (!scan) scan = load(key_of(layer));
  const LayerTurn turn(scan ? "" : key_of(layer));
  if (!scan) scan = load(key_of(layer));
  bool changed = !scan;
  if (!scan) {
    scan = std::make_shared<LayerScan>(scan_layer(layer, context_));
    ++layers_read_;
  } else if (layer.verify && !layer.identity.empty() && !cache_.load(verified_key(layer))) {
    layer.verify(progress_.done);
    cache_.store(verified_key(layer), "");
  } else {
    progress_.total -= layer.stored_bytes;
  }
  if (!scan->incomplete.empty() && layer.repeatable) {
    complete_scan(layer, context_, *scan);
    changed = true;
  }
  if (changed) store(layer, *scan);
}

std::vector<std::shared_ptr<const LayerFacts>> Scanner::scan(const image::Artifact& artifact) {
  struct Job {
    const image::Layer* layer;
    std::shared_ptr<LayerScan>* scan;
  };
  std::vector<std::shared_ptr<LayerScan>> undigested(artifact.layers.size());
  std::vector<std::shared_ptr<LayerScan>*> slots;
  std::vector<Job> jobs;
  progress_.total = progress_.done.load();
  for (const image::Layer& layer : artifact.layers) {
    std::shared_ptr<LayerScan>* slot = layer.digest.empty() ? &undigested[slots.size()] : &by_key_[key_of(layer)];
    if (std::ranges::count(slots, slot) == 0) {
      jobs.push_back({&layer, slot});
      progress_.total += layer.stored_bytes;
    }
    slots.push_back(slot);
  }
  // The largest first, so that the small ones fill the gaps at the end.
  std::ranges::stable_sort(jobs, std::greater(), [](const Job& job) { return job.layer->stored_bytes; });

  util::run_in_parallel(jobs.size(), kMostLayersAtOnce, context_.cancelled, [&](std::size_t index) {
    const image::Layer& layer = *jobs[index].layer;
    try {
      obtain(layer, *jobs[index].scan);
    } catch (const util::Error& error) {
      throw artifact.is_image && !layer.digest.empty() ? error.within(layer.name).within(artifact.name)
                                                       : error.within(artifact.name);
    }
  });

  std::vector<std::shared_ptr<const LayerFacts>> results;
  results.reserve(slots.size());
  for (const std::shared_ptr<LayerScan>* slot : slots) results.emplace_back(*slot, &(*slot)->files);
  return results;
}

}  // namespace gfxstack::inventory
