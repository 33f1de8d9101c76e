#pragma once

#include <string>
#include <vector>

#include "inputs/host/host.hpp"

namespace gfxstack::host {

// Those that spoil a process which has a better GPU too: one before Vega beside any later one, and an integrated one
// beside a discrete one.
std::vector<const Gpu*> lesser_gpus(const std::vector<const Gpu*>& gpus);

// What the GPU name `host` stands for.
struct OwnGpus {
  std::vector<std::string> processors;
  std::string remark;  // names them, and what was left out
};

// The visible GPUs as the hardware names them; if none is visible, all. A host without any is an Error.
OwnGpus own_gpus(const Host& host);

}  // namespace gfxstack::host
