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
};

struct Selection {
  std::vector<Device> devices;
  std::size_t count = 1;  // as --count has it: a card may be two devices
  std::string mask;
};

struct Machine {
  std::vector<Selection> allowed;  // the most frugal first; at least one
  std::vector<Selection> larger;   // what a greater --count would give
  std::optional<double> spare_ram;
  std::vector<std::string> notes;
};

// Says why a GPU of that target cannot be used; empty if it can.
using Objection = std::function<std::string(const gpu::Target&)>;

// By their free memory. With no usable GPU, or fewer than `count`, it is an Error.
Machine host_machine(host::Host host, std::optional<std::size_t> count, const Objection& objection);

struct NamedGpus {
  std::vector<std::string> lists;
  std::size_t count = 1;                // of each
  std::optional<std::uint64_t> memory;  // of each, in place of data/gpu-memory.toml
};

Machine named_machine(const NamedGpus& named, const data::DataFiles& data, const Objection& objection);

}  // namespace gfxstack::fit
