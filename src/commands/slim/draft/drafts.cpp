#include "commands/slim/draft/drafts.hpp"

#include <fmt/core.h>

namespace gfxstack::slim {

Drafts::Drafts(const Request& request, util::Path folder)
    : table_(request.what.data),
      guess_(table_, droppable_files(request.what.data), request.what.gpus, request.depth),
      compression_(request.compression),
      folder_(std::move(folder)) {}

void Drafts::read(const image::Layer& layer, const image::Visitor& scan, image::Meter& meter) {
  // Other layers are no image's, and are mostly scanned without being read in full.
  if (!layer.stored) return layer.read(scan, meter);
  const util::Budget::Share turn(turns_, 1);
  auto draft = Draft::make(layer, scan, meter, guess_, folder_ / fmt::format("draft-{}", started_++), compression_);
  const std::scoped_lock lock(mutex_);
  by_digest_[layer.digest] = std::move(draft);
}

std::unique_ptr<Draft> Drafts::take(const image::Layer& layer) {
  const std::scoped_lock lock(mutex_);
  return std::move(by_digest_[layer.digest]);
}

}  // namespace gfxstack::slim
