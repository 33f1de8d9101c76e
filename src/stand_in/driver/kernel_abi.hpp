#pragma once

// The parts of Linux's kfd_ioctl.h, drm.h and amdgpu_drm.h that the driver answers, under the kernel's own member
// names. The headers of the systems that build gfxstack are too old or absent. A test compares the layouts with
// them.

#include <array>
#include <cstddef>
#include <cstdint>

namespace gfxstack::stand_in {

using u32 = std::uint32_t;
using u64 = std::uint64_t;

namespace kfd {

// The numbers of the ioctls of type 'K'. Only the number is matched, because the structures have grown over time.
enum Request : u32 {
  get_version = 0x01,
  create_queue = 0x02,
  destroy_queue = 0x03,
  set_memory_policy = 0x04,
  get_clock_counters = 0x05,
  update_queue = 0x07,
  create_event = 0x08,
  destroy_event = 0x09,
  set_event = 0x0A,
  reset_event = 0x0B,
  wait_events = 0x0C,
  set_scratch_backing_va = 0x11,
  get_tile_config = 0x12,
  set_trap_handler = 0x13,
  get_process_apertures_new = 0x14,
  acquire_vm = 0x15,
  alloc_memory_of_gpu = 0x16,
  free_memory_of_gpu = 0x17,
  map_memory_to_gpu = 0x18,
  unmap_memory_from_gpu = 0x19,
  set_cu_mask = 0x1A,
  get_dmabuf_info = 0x1C,
  import_dmabuf = 0x1D,
  alloc_queue_gws = 0x1E,
  smi_events = 0x1F,
  svm = 0x20,
  set_xnack_mode = 0x21,
  available_memory = 0x23,
  export_dmabuf = 0x24,
  runtime_enable = 0x25,
  debug_trap = 0x26,
  first_of_amds_own = 0x80,  // only AMD's packaged driver has these, so the run time can do without
};

inline constexpr u32 kAqlQueue = 2;
inline constexpr u32 kWaitTimedOut = 1;
inline constexpr u32 kEventSlots = 4096;
inline constexpr u32 kVram = 1U << 0U;
inline constexpr u32 kUserPointer = 1U << 2U;

struct Version {
  u32 major_version, minor_version;
};

struct CreateQueue {
  u64 ring_base_address, write_pointer_address, read_pointer_address, doorbell_offset;
  u32 ring_size, gpu_id, queue_type, queue_percentage, queue_priority, queue_id;
};

struct ClockCounters {
  u64 gpu_clock_counter, cpu_clock_counter, system_clock_counter, system_clock_freq;
};

struct Apertures {
  u64 lds_base, lds_limit, scratch_base, scratch_limit, gpuvm_base, gpuvm_limit;
  u32 gpu_id, pad;
};

struct GetApertures {
  u64 kfd_process_device_apertures_ptr;
  u32 num_of_nodes;
};

struct CreateEvent {
  u64 event_page_offset;
  u32 event_trigger_data, event_type, auto_reset, node_id, event_id, event_slot_index;
};

struct WaitEvents {
  u64 events_ptr;
  u32 num_events, wait_for_all, timeout, wait_result;
};

struct AllocateMemory {
  u64 va_addr, size, handle, mmap_offset;
  u32 gpu_id, flags;
};

struct MapMemory {
  u64 handle, device_ids_array_ptr;
  u32 n_devices, n_success;
};

struct AvailableMemory {
  u64 available;
  u32 gpu_id;
};

struct DmabufInfo {
  u64 size, metadata_ptr;
  u32 metadata_size, gpu_id, flags, dmabuf_fd;
};

struct ImportDmabuf {
  u64 va_addr, handle;
  u32 gpu_id, dmabuf_fd;
};

struct ExportDmabuf {
  u64 handle;
  u32 flags, dmabuf_fd;
};

}  // namespace kfd

namespace drm {

// The numbers of the ioctls of type 'd'.
enum Request : u32 {
  version = 0x00,
  get_client = 0x05,
  gem_close = 0x09,
  prime_handle_to_fd = 0x2D,
  prime_fd_to_handle = 0x2E,
  gem_mmap = 0x41,
  info = 0x45,
  gem_metadata = 0x46,
  gem_va = 0x48,
  gem_op = 0x50,
  syncobj_create = 0xBF,
  syncobj_destroy = 0xC0,
  syncobj_timeline_wait = 0xCA,
};

enum Query : u32 {
  accel_working = 0x00,
  vram_usage = 0x10,
  vram_gtt = 0x14,
  dev_info = 0x16,
  memory = 0x19,
  sensor = 0x1D
};

inline constexpr u32 kMajor = 226;
inline constexpr u32 kMapRange = 1;

struct Version {
  int version_major, version_minor, version_patchlevel;
  std::size_t name_len;
  char* name;
  std::size_t date_len;
  char* date;
  std::size_t desc_len;
  char* desc;
};

struct Client {
  int idx, auth;
};

struct PrimeHandle {
  u32 handle, flags;
  int fd;
};

struct Info {
  u64 return_pointer;
  u32 return_size, query;
};

struct DeviceInfo {
  u32 device_id, chip_rev, external_rev, pci_rev, family, num_shader_engines, num_shader_arrays_per_engine,
      gpu_counter_freq;
  u64 max_engine_clock, max_memory_clock;
  u32 cu_active_number, cu_ao_mask;
  std::array<u32, 16> cu_bitmap;
  u32 enabled_rb_pipes_mask, num_rb_pipes, num_hw_gfx_contexts, pcie_gen;
  u64 ids_flags, virtual_address_offset, virtual_address_max;
  u32 virtual_address_alignment;
};

struct Heap {
  u64 total_heap_size, usable_heap_size, heap_usage, max_allocation;
};

struct VirtualAddress {
  u32 handle, pad, operation, flags;
  u64 va_address, offset_in_bo, map_size;
};

}  // namespace drm

// The GPU's clock ticks every ten nanoseconds.
inline constexpr u64 kNanosecondsPerTick = 10;

// All that is mapped from a device becomes fresh memory, so every mapping has this offset. Its low 32 bits must be
// zero, as in the real driver: ROCm 5.2 adds them to the address of the first doorbell.
inline constexpr u64 kMapOffset = u64{1} << 32U;

}  // namespace gfxstack::stand_in
