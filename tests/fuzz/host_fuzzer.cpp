// Every text that the host model parses: the kernel's files, masks, overrides, sizes and the vendors' tools.

#include <algorithm>
#include <cstdlib>

#include "base/util/error.hpp"
#include "inputs/host/kernel_text.hpp"
#include "inputs/host/masks.hpp"
#include "inputs/host/overrides.hpp"
#include "inputs/host/pick.hpp"
#include "inputs/host/smi_output.hpp"

namespace {

using namespace gfxstack::host;

void require_distinct_gpus(const Mask& mask) {
  for (const std::size_t position : mask.selected)
    if (position >= mask.offered || std::ranges::count(mask.selected, position) != 1) std::abort();
  describe_stop(mask);
}

void require_possible_memory(const std::vector<SmiGpu>& gpus) {
  for (const SmiGpu& gpu : gpus)
    if (gpu.free_bytes > gpu.vram_bytes) std::abort();
}

}  // namespace

extern "C" int LLVMFuzzerTestOneInput(const char* data, std::size_t size) try {
  const std::string text(data, size);
  Properties(text).word("simd_count");
  meminfo_bytes(text, "MemAvailable");
  parse_cpu_list(text);
  libdrm_product(text, 0x744c, 0xc8);
  parse_memory_size(text);
  parse_nvidia_smi(text);

  const std::vector<std::string> uuids{"GPU-ab00123456789cde", "GPU-XX", "GPU-ab20123456789cde", "GPU-XX"};
  require_distinct_gpus(apply_rocr_mask(text, uuids));
  require_distinct_gpus(apply_hip_mask(kHipMask, text, uuids));
  if (const auto processor = processor_of_override(text))
    if (const std::string again = override_for(*processor); !again.empty() && processor_of_override(again) != processor)
      std::abort();

  std::vector<SmiGpu> gpus;
  merge_amd_smi(text, gpus);
  require_possible_memory(parse_rocm_smi(text));
  return 0;
} catch (const gfxstack::util::Error&) {
  return 0;
}
