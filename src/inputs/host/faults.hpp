#pragma once

// What keeps a process from its GPUs, with the command that fixes it. `doctor`, `run` and the guard all say this.

#include <string>
#include <vector>

#include "inputs/host/host.hpp"

namespace gfxstack::host {

struct Fault {
  enum class Kind { no_driver, device_missing, device_denied, mask, override, no_gpu };

  Kind kind = Kind::no_gpu;
  bool is_fatal = true;  // the process gets no GPU
  std::string message;
  std::string help;      // it may have several lines
  std::string variable;  // the mask or override that causes it, if one does
};

// Where the process runs, which decides the remedy.
enum class Place { host, container, rootless_container, apptainer };

Place place_of(const Sysroot& root, const Caller& caller);

// At least one is fatal if no GPU is visible, except on WSL, where that cannot be known.
std::vector<Fault> find_faults(const Host& host, const Caller& caller, Place place);

// "gfx1100 (Radeon RX 7900 XTX) at renderD128"; for several, "3 GPUs (gfx90a and gfx942)".
std::string describe(const std::vector<const Gpu*>& gpus);

// The shell command after which only these are visible.
std::string command_to_keep(const Host& host, const std::vector<const Gpu*>& gpus);

// Whether Slurm has put one list into both ROCr's mask and CUDA's, so that it applies twice.
bool has_slurm_double_mask(const Caller& caller);

}  // namespace gfxstack::host
