#include "stand_in/driver/memory.hpp"

#include <sys/mman.h>
#include "stand_in/driver/accounts.hpp"
#include "stand_in/preload/basics.hpp"
#include "stand_in/preload/ledger_access.hpp"

namespace gfxstack::stand_in {
namespace {

constexpr std::uint32_t kMostAllocations = 1U << 18U;
constexpr std::uint64_t kWriteBudget = std::uint64_t{512} << 20U;
constexpr std::uint64_t kAlwaysWritten = std::uint64_t{64} << 10U;

// An allocation's handle is its index plus 1. The first `live` handles of `order` are sorted by address, and those from
// there up to `made` are free again.
std::array<Allocation, kMostAllocations> allocations;
std::array<std::uint32_t, kMostAllocations> order;
std::uint32_t live = 0;
std::uint32_t made = 0;
std::uint64_t written_bytes = 0;

std::uint32_t* first_above(std::uint64_t address) {
  return std::partition_point(order.data(), order.data() + live,
                              [&](std::uint32_t handle) { return allocations[handle - 1].address <= address; });
}

}  // namespace

std::uint64_t add_allocation(const Allocation& allocation) {
  if (live == kMostAllocations) count_note(NoteKind::unsupported, {"this many allocations"});
  if (live == kMostAllocations ||
      (allocation.kind == Allocation::Kind::gpu && !charge(allocation.gpu, allocation.size)))
    return 0;
  const std::uint32_t handle = live < made ? order[live] : ++made;
  allocations[handle - 1] = allocation;
  std::uint32_t* const place = first_above(allocation.address);
  std::copy_backward(place, order.data() + live, order.data() + live + 1);
  *place = handle;
  ++live;
  // The run time keeps the CPU away from most GPU memory, but here the CPU does the copying.
  if (allocation.kind != Allocation::Kind::host)
    syscall(SYS_mprotect, allocation.address, allocation.size, PROT_READ | PROT_WRITE);
  return handle;
}

Allocation* allocation_of(std::uint64_t handle) {
  const bool is_live = handle > 0 && handle <= made && allocations[handle - 1].kind != Allocation::Kind::free;
  return is_live ? &allocations[handle - 1] : nullptr;
}

void free_allocation(std::uint64_t handle) {
  Allocation* const allocation = allocation_of(handle);
  if (allocation == nullptr) return;
  if (allocation->kind == Allocation::Kind::gpu) refund(allocation->gpu, allocation->size);
  written_bytes -= allocation->written;
  allocation->kind = Allocation::Kind::free;
  std::uint32_t* place = first_above(allocation->address) - 1;
  while (*place != handle) --place;
  std::copy(place + 1, order.data() + live, place);
  order[--live] = static_cast<std::uint32_t>(handle);
}

void free_window_at(std::uint64_t address) {
  const Allocation* const found = allocation_holding(address);
  if (found != nullptr && found->kind == Allocation::Kind::window)
    free_allocation(static_cast<std::uint64_t>(found - allocations.data()) + 1);
}

Allocation* allocation_holding(std::uint64_t address, std::uint64_t size) {
  const std::uint32_t* const above = first_above(address);
  if (above == order.data()) return nullptr;
  Allocation& found = allocations[above[-1] - 1];
  return size <= found.size && address - found.address <= found.size - size ? &found : nullptr;
}

char* host_range(std::uint64_t address, std::uint64_t size) {
  const Allocation* const found = allocation_holding(address, size);
  return found == nullptr ? nullptr : at_address<char>(found->host_address + (address - found->address));
}

bool may_write(std::uint64_t address, std::uint64_t size) {
  Allocation* const target = allocation_holding(address);
  if (target == nullptr || target->kind == Allocation::Kind::host) return true;
  const std::uint64_t more = std::min(size, target->size - target->written);
  if (size > kAlwaysWritten && more > 0 && written_bytes + more > kWriteBudget) {
    ledger()->skipped_bytes.fetch_add(size);
    return false;
  }
  target->written += more;
  written_bytes += more;
  return true;
}

void forget_allocations() {
  live = made = 0;
  written_bytes = 0;
}

}  // namespace gfxstack::stand_in
