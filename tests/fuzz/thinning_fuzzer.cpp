// Whatever is accepted for thinning must come out no larger, and readable to its end.

#include <cstdlib>

#include "binary/reader.hpp"
#include "binary/thin_file.hpp"

extern "C" int LLVMFuzzerTestOneInput(const char* data, std::size_t size) {
  using namespace gfxstack;
  const auto last_only = [](const std::vector<std::string>& targets) {
    std::vector<bool> kept(targets.size());
    if (!kept.empty()) kept.back() = true;
    return kept;
  };
  util::SourcePtr thin;
  try {
    static const gpu::Table kTable;
    const util::Bytes bytes(data, size);
    util::Input first(bytes);
    const binary::GpuCode code = binary::read_binary({first, size, util::source_of(bytes)}, {kTable}).gpu_code;
    util::Input second(bytes);
    if (binary::obstacle_to_thinning(code).empty()) thin = binary::thin_file(second, size, code, last_only);
  } catch (const util::FormatError&) {
    return 0;
  }
  if (thin && thin->read(0, thin->size(), "the result").size() > size) std::abort();
  return 0;
}
