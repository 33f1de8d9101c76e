// Whatever is accepted for thinning must come out no larger, and readable to its end.

#include <cstdlib>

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
    thin = binary::thin_file(util::source_of(util::Bytes(data, size)), last_only);
  } catch (const util::FormatError&) {
    return 0;
  }
  if (thin && thin->read(0, thin->size(), "the result").size() > size) std::abort();
  return 0;
}
