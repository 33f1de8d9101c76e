// Whatever is accepted for thinning must come out no larger, and readable to its end. Thinning at sight must
// give the same bytes, or nothing.

#include <cstdlib>

#include "inputs/binary/reader.hpp"
#include "inputs/binary/thin_at_sight.hpp"
#include "inputs/binary/thin_file.hpp"

extern "C" int LLVMFuzzerTestOneInput(const char* data, std::size_t size) {
  using namespace gfxstack;
  const auto last_only = [](const std::vector<std::string>& targets) {
    std::vector<bool> kept(targets.size());
    if (!kept.empty()) kept.back() = true;
    return kept;
  };
  const util::Bytes bytes(data, size);
  binary::ThinnedStream sighted;
  try {
    util::Input input(bytes);
    sighted = binary::thin_at_sight(input, size, last_only);
  } catch (const util::FormatError&) {
    sighted = {};
  }

  util::SourcePtr thin;
  try {
    static const gpu::Table kTable;
    util::Input first(bytes);
    const binary::GpuCode code = binary::read_binary({first, size, util::source_of(bytes)}, {kTable}).gpu_code;
    util::Input second(bytes);
    if (binary::obstacle_to_thinning(code).empty()) thin = binary::thin_file(second, size, code, last_only);
  } catch (const util::FormatError&) {
    thin = nullptr;
  }
  const auto all_of = [](const util::SourcePtr& source) { return source->read(0, source->size(), "the result"); };
  if (thin && all_of(thin).size() > size) std::abort();
  if (thin && sighted.thin && all_of(sighted.thin) != all_of(thin)) std::abort();
  if (sighted.passed && !bytes.starts_with(all_of(sighted.passed))) std::abort();
  return 0;
}
