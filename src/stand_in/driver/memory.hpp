#pragma once

// The process's allocations. The caller holds the driver's lock.

#include <cstdint>

namespace gfxstack::stand_in {

// A range of the addresses that the GPU sees.
struct Allocation {
  enum class Kind : std::uint8_t {
    free,
    host,    // memory of the process
    gpu,     // counts against the GPU
    window,  // shows GPU memory that another allocation pays for
  };

  std::uint64_t address;
  std::uint64_t size;
  std::uint64_t host_address;  // differs only for memory that the program has pinned
  std::uint64_t written;       // how much of it copies may have made resident
  std::uint32_t gpu;
  Kind kind;
};

// Returns its handle, or 0 if there is no room.
std::uint64_t add_allocation(const Allocation& allocation);

void free_allocation(std::uint64_t handle);
void free_window_at(std::uint64_t address);

// Both return null if there is none.
Allocation* allocation_of(std::uint64_t handle);
Allocation* allocation_holding(std::uint64_t address, std::uint64_t size = 1);

// Returns where the process has that range of GPU addresses, or null unless one allocation holds all of it.
char* host_range(std::uint64_t address, std::uint64_t size);

// Returns whether a write of that size to the address is to be carried out. Large writes to GPU memory are skipped once
// they have filled a budget, so that a model of 70 GB needs no 70 GB of RAM.
bool may_write(std::uint64_t address, std::uint64_t size);

void forget_allocations();

}  // namespace gfxstack::stand_in
