#include "commands/slim/sums.hpp"

#include "base/codec/digest.hpp"

namespace gfxstack::slim {

Sums Sums::of(const util::SourcePtr& file, Needs needs, const std::function<void(util::Input&)>& use) {
  codec::Digester sha256;
  codec::Digester md5("md5:");
  util::Input bytes(util::stream_of(file));
  util::Input summed(util::stream_of([&] {
    const util::Bytes chunk = bytes.take();
    if (needs.sha256) sha256.update(chunk);
    if (needs.md5) md5.update(chunk);
    return chunk;
  }));
  use(summed);
  return {needs.sha256 ? sha256.finish() : "", needs.md5 ? md5.finish() : ""};
}

}  // namespace gfxstack::slim
