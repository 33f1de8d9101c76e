#include <cerrno>
#include "stand_in/driver/accounts.hpp"
#include "stand_in/driver/ioctls.hpp"
#include "stand_in/driver/memory.hpp"
#include "stand_in/driver/queues.hpp"
#include "stand_in/driver/tree.hpp"

namespace gfxstack::stand_in {
namespace {

u32 events_made = 0;
int xnack_mode = 0;

int answer(kfd::Version& version) {
  version = {1, 17};
  return 0;
}

int answer(kfd::GetApertures& request) {
  constexpr u64 kWindow = u64{1} << 48U;
  auto* const apertures = at_address<kfd::Apertures>(request.kfd_process_device_apertures_ptr);
  for (u32 gpu = 0; gpu < std::min(card().count, request.num_of_nodes); ++gpu)
    apertures[gpu] = {kWindow,         kWindow + UINT32_MAX,   2 * kWindow, 2 * kWindow + UINT32_MAX, 0x10000,
                      kWindow / 2 - 1, test::kFirstGpuId + gpu};
  request.num_of_nodes = card().count;
  return 0;
}

int answer(kfd::ClockCounters& counters) {
  const u64 now = nanoseconds_now();
  counters = {now / kNanosecondsPerTick, now, now, 1'000'000'000};
  return 0;
}

int answer(kfd::AllocateMemory& request) {
  // For pinned memory, the offset is where the process has it.
  const bool is_pinned = (request.flags & kfd::kUserPointer) != 0;
  request.handle =
      add_allocation({.address = request.va_addr,
                      .size = request.size,
                      .host_address = is_pinned ? request.mmap_offset : request.va_addr,
                      .gpu = request.gpu_id - test::kFirstGpuId,
                      .kind = (request.flags & kfd::kVram) != 0 ? Allocation::Kind::gpu : Allocation::Kind::host});
  if (!is_pinned) request.mmap_offset = kMapOffset;
  return request.handle == 0 ? ENOMEM : 0;
}

int answer(kfd::MapMemory& request) {
  request.n_success = request.n_devices;
  return 0;
}

int answer(kfd::AvailableMemory& request) {
  request.available = card().memory - std::min(card().memory, used_bytes(request.gpu_id - test::kFirstGpuId));
  return 0;
}

int answer(kfd::ExportDmabuf& request) {
  const Allocation* const allocation = allocation_of(request.handle);
  if (allocation == nullptr) return EINVAL;
  request.dmabuf_fd = static_cast<u32>(make_dmabuf(allocation->size, allocation->gpu));
  return 0;
}

u64 size_of_dmabuf(u32 descriptor) {
  return static_cast<u64>(std::max(syscall(SYS_lseek, descriptor, 0, SEEK_END), 0L));
}

int answer(kfd::DmabufInfo& info) {
  u32 gpu = 0;
  if (syscall(SYS_pread64, info.dmabuf_fd, &gpu, sizeof gpu, 0) != sizeof gpu) return EINVAL;
  info = {size_of_dmabuf(info.dmabuf_fd), info.metadata_ptr, 0, test::kFirstGpuId + gpu, kfd::kVram, info.dmabuf_fd};
  return 0;
}

int answer(kfd::ImportDmabuf& request) {
  request.handle = add_allocation({.address = request.va_addr,
                                   .size = size_of_dmabuf(request.dmabuf_fd),
                                   .host_address = request.va_addr,
                                   .kind = Allocation::Kind::window});
  return request.handle == 0 ? ENOMEM : 0;
}

int answer(kfd::CreateEvent& request) {
  request.event_id = request.event_trigger_data = ++events_made;
  request.event_slot_index = request.event_id % kfd::kEventSlots;
  request.event_page_offset = kMapOffset;
  return 0;
}

// Without a queue for DMA, the run time copies with kernels.
int answer(kfd::CreateQueue& request) {
  return request.queue_type == kfd::kAqlQueue && create_queue(request) ? 0 : EINVAL;
}

// A negative mode asks for the current one.
int set_xnack_mode(int& mode) {
  mode = xnack_mode = mode < 0 ? xnack_mode : mode;
  return 0;
}

}  // namespace

int answer_kfd(std::uint32_t number, void* arguments) {
  switch (number) {
    case kfd::get_version:
      return answer(*static_cast<kfd::Version*>(arguments));
    case kfd::get_process_apertures_new:
      return answer(*static_cast<kfd::GetApertures*>(arguments));
    case kfd::get_clock_counters:
      return answer(*static_cast<kfd::ClockCounters*>(arguments));
    case kfd::alloc_memory_of_gpu:
      return answer(*static_cast<kfd::AllocateMemory*>(arguments));
    case kfd::map_memory_to_gpu:
    case kfd::unmap_memory_from_gpu:
      return answer(*static_cast<kfd::MapMemory*>(arguments));
    case kfd::available_memory:
      return answer(*static_cast<kfd::AvailableMemory*>(arguments));
    case kfd::export_dmabuf:
      return answer(*static_cast<kfd::ExportDmabuf*>(arguments));
    case kfd::get_dmabuf_info:
      return answer(*static_cast<kfd::DmabufInfo*>(arguments));
    case kfd::import_dmabuf:
      return answer(*static_cast<kfd::ImportDmabuf*>(arguments));
    case kfd::create_event:
      return answer(*static_cast<kfd::CreateEvent*>(arguments));
    case kfd::create_queue:
      return answer(*static_cast<kfd::CreateQueue*>(arguments));
    case kfd::set_xnack_mode:
      return set_xnack_mode(*static_cast<int*>(arguments));
    case kfd::free_memory_of_gpu:
      free_allocation(*static_cast<u64*>(arguments));
      return 0;
    case kfd::destroy_queue:
      destroy_queue(*static_cast<u32*>(arguments));
      return 0;
    case kfd::set_event:
      raise_events();
      return 0;
    case kfd::acquire_vm:
    case kfd::alloc_queue_gws:
    case kfd::destroy_event:
    case kfd::get_tile_config:
    case kfd::reset_event:
    case kfd::runtime_enable:
    case kfd::set_cu_mask:
    case kfd::set_memory_policy:
    case kfd::set_scratch_backing_va:
    case kfd::set_trap_handler:
    case kfd::update_queue:
      return 0;
    // The topology says that these features are absent.
    case kfd::debug_trap:
    case kfd::smi_events:
    case kfd::svm:
      return EINVAL;
    default:
      return number >= kfd::first_of_amds_own ? EINVAL : refuse_ioctl("/dev/kfd", number);
  }
}

}  // namespace gfxstack::stand_in
