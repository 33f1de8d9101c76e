#pragma once

#include <mutex>

#include "base/util/budget.hpp"
#include "commands/slim/draft/draft.hpp"
#include "commands/slim/slim.hpp"

namespace gfxstack::slim {

// Each may hold what stays of one library, in memory and in a scratch file.
inline constexpr std::size_t kMostLayersAtOnce = 4;

// The drafts of one image's layers.
class Drafts {
 public:
  Drafts(const Request& request, util::Path folder);

  // An inventory::FirstReader.
  void read(const image::Layer& layer, const image::Visitor& scan, image::Meter& meter);
  // Null if the layer has none, or it has been taken.
  std::unique_ptr<Draft> take(const image::Layer& layer);

 private:
  gpu::Table table_;
  Guess guess_;
  codec::Compression compression_;
  util::Path folder_;
  std::atomic<std::size_t> started_{0};
  util::Budget turns_{kMostLayersAtOnce};
  std::mutex mutex_;
  std::map<std::string, std::unique_ptr<Draft>> by_digest_;
};

}  // namespace gfxstack::slim
