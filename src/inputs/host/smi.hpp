#pragma once

// Asks the vendors' tools. They are slow, open devices and ignore masks, so read_host never does.

#include <optional>
#include <string>
#include <vector>

#include "inputs/host/host.hpp"
#include "inputs/host/smi_output.hpp"

namespace gfxstack::host {

struct SmiAnswer {
  std::string tool;
  std::vector<SmiGpu> gpus;
  std::string error;  // why it gave no answer
};

// Nothing if the tool is not on PATH. Where amd-smi is not, rocm-smi is asked.
std::optional<SmiAnswer> ask_amd_smi();
std::optional<SmiAnswer> ask_nvidia_smi();

// Where the tool contradicts the kernel's files, one clause each. Differences by design are not listed: its order, an
// APU's carve-out, a whole card's memory on a partition, and GPUs that are hidden from the caller.
std::vector<std::string> disagreements(const Host& host, const SmiAnswer& answer);

}  // namespace gfxstack::host
