// Reads the input at random and as a stream of small chunks. Where both succeed, they must agree.

#include <cstdlib>
#include <optional>

#include "base/util/pack.hpp"
#include "inputs/binary/reader.hpp"

namespace {

using namespace gfxstack;

std::optional<std::string> facts_of(util::Bytes bytes, bool streamed) try {
  static const gpu::Table kTable;
  util::Input whole(bytes);
  util::Input input(util::stream_of([&] { return whole.take(1021); }));
  util::Packer packer;
  packer.put(binary::read_binary({input, bytes.size(), streamed ? nullptr : util::source_of(bytes)},
                                 {kTable, static_cast<binary::Reading>(bytes.size() % 3)}));
  return packer.take();
} catch (const util::FormatError&) {
  return std::nullopt;
}

}  // namespace

extern "C" int LLVMFuzzerTestOneInput(const char* data, std::size_t size) {
  const auto at_random = facts_of({data, size}, false);
  const auto streamed = facts_of({data, size}, true);
  if (streamed && streamed != at_random) std::abort();
  return 0;
}
