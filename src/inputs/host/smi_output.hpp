#pragma once

// What amd-smi, rocm-smi and nvidia-smi print, in the shapes of all their versions.

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace gfxstack::host {

struct SmiGpu {
  unsigned index = 0;  // the tool's own, which is not HIP's
  std::string product;
  std::string processor;
  std::string pci_address;
  std::string uuid;
  std::optional<unsigned> node;
  std::optional<unsigned> compute_units;
  std::optional<unsigned> numa_node;
  std::optional<std::uint64_t> vram_bytes;  // of an APU, only the carve-out
  std::optional<std::uint64_t> free_bytes;
};

// Adds the JSON of `amd-smi list`, `static` or `metric` to what other calls gave. No JSON is a FormatError.
void merge_amd_smi(std::string_view output, std::vector<SmiGpu>& gpus);

std::vector<SmiGpu> parse_rocm_smi(std::string_view output);

inline constexpr const char* kNvidiaQuery = "--query-gpu=index,uuid,pci.bus_id,memory.total,memory.free,name";
// The answer to that query as CSV without header or units. Other lines are passed over.
std::vector<SmiGpu> parse_nvidia_smi(std::string_view output);

}  // namespace gfxstack::host
