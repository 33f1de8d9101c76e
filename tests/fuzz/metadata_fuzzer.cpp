// The input is a file's name, a newline, and its content.

#include "inputs/inventory/extractor.hpp"

extern "C" int LLVMFuzzerTestOneInput(const char* data, std::size_t size) {
  using namespace gfxstack;
  static const gpu::Table kTable;
  const util::Bytes bytes(data, size);
  const util::Bytes content = bytes.substr(bytes.find('\n') + 1);
  util::Input input(content);
  inventory::extract_facts(bytes.substr(0, bytes.find('\n')), {input, content.size(), util::source_of(content)},
                           {kTable});
  return 0;
}
