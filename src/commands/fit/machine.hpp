#pragma once

// The GPUs that a job may have: this host's, or named ones.

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "domain/gpu/table.hpp"
#include "inputs/host/host.hpp"

namespace gfxstack::fit {

inline constexpr std::size_t kMostGpus = 1024;

struct Device {
  gpu::Gpu gpu;
  std::optional<unsigned> hip_index;
  double bytes = 0;  // that the job may use
  bool shares_ram = false;
  double total_bytes = 0;       // with what other programs hold
  bool bytes_are_free = false;  // `bytes` is the free memory that the host reported.
};

struct Selection {
  std::vector<Device> devices;
  std::size_t count = 1;  // as --count has it: a card may be two devices
  std::string mask;
};

struct Machine {
  std::vector<Selection> allowed;  // the most frugal first; at least one
  std::vector<Selection> larger;   // what a greater --count would give
  std::vector<Selection> kinds;    // each kind of GPU alone, if different ones were named
  std::optional<double> spare_ram;
  std::vector<std::string> notes;
};

// Says why a GPU of that target cannot be used, or returns nothing if it can.
using Objection = std::function<std::string(const gpu::Target&)>;

// Takes the GPUs' free memory, or all of it where that is not known. Throws Error if fewer than `count` are usable.
Machine host_machine(host::Host host, std::optional<std::size_t> count, const Objection& objection);

struct NamedGpus {
  std::vector<std::string> lists;
  std::size_t count = 1;                // of each
  std::optional<std::uint64_t> memory;  // of each, in place of data/gpu-memory.toml
};

Machine named_machine(const NamedGpus& named, const data::DataFiles& data, const Objection& objection);

}  // namespace gfxstack::fit
