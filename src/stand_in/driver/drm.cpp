// The render nodes, which the image's own libdrm talks to.
#include <cerrno>
#include <cstring>
#include "stand_in/driver/accounts.hpp"
#include "stand_in/driver/ioctls.hpp"
#include "stand_in/driver/kernel_abi.hpp"
#include "stand_in/driver/memory.hpp"
#include "stand_in/driver/tree.hpp"

namespace gfxstack::stand_in {
namespace {

// The sizes of the latest buffers, by handle. A handle is never used twice.
std::array<u64, 4096> buffer_sizes;
u32 buffers_made = 0;

// libdrm asks twice: first for the length, and then for the text.
void give_text(std::string_view text, char* buffer, std::size_t& length) {
  if (buffer != nullptr) text.copy(buffer, length);
  length = text.size();
}

int describe_driver(drm::Version& version) {
  version.version_major = 3;
  version.version_minor = 61;
  version.version_patchlevel = 0;
  give_text("amdgpu", version.name, version.name_len);
  give_text("20150101", version.date, version.date_len);
  give_text("AMD GPU", version.desc, version.desc_len);
  return 0;
}

drm::DeviceInfo device_info() {
  return {.device_id = card().device_id,
          .external_rev = 1,  // the first chip of its family; the library for image layouts asserts on 0
          .pci_rev = card().revision,
          .family = card().family,
          .num_shader_engines = card().shader_engines,
          .num_shader_arrays_per_engine = card().arrays_per_engine,
          .gpu_counter_freq = static_cast<u32>(1'000'000 / kNanosecondsPerTick),
          .cu_active_number = card().compute_units,
          .ids_flags = card().is_integrated,
          .virtual_address_offset = 0x10000,
          .virtual_address_max = u64{1} << 47U,
          .virtual_address_alignment = 4096};
}

// What it does not know reads as zeros, except for sensors, which are absent.
int answer_query(u32 gpu, const drm::Info& info) {
  const auto give = [&](const auto& value) {
    std::memcpy(at_address<void>(info.return_pointer), &value, std::min<std::size_t>(sizeof value, info.return_size));
  };
  if (info.query == drm::sensor) return EINVAL;
  std::memset(at_address<void>(info.return_pointer), 0, info.return_size);
  const u64 size = card().memory;
  if (info.query == drm::accel_working) give(u32{1});
  if (info.query == drm::dev_info) give(device_info());
  if (info.query == drm::vram_usage) give(used_bytes(gpu));
  if (info.query == drm::vram_gtt) give(std::array{size, size, size});
  if (info.query == drm::memory) {
    const drm::Heap vram{size, size, used_bytes(gpu), size};
    give(std::array{vram, vram, drm::Heap{size, size, 0, size}});
  }
  return 0;
}

int import_buffer(drm::PrimeHandle& prime) {
  prime.handle = ++buffers_made;
  buffer_sizes[prime.handle % buffer_sizes.size()] = static_cast<u64>(syscall(SYS_lseek, prime.fd, 0, SEEK_END));
  return 0;
}

// HIP's virtual memory maps buffers at addresses that the program has reserved.
int change_mapping(const drm::VirtualAddress& request) {
  free_window_at(request.va_address);
  if (request.operation != drm::kMapRange) return 0;
  const Allocation window{.address = request.va_address,
                          .size = request.map_size,
                          .host_address = request.va_address,
                          .kind = Allocation::Kind::window};
  return add_allocation(window) == 0 ? ENOMEM : 0;
}

}  // namespace

int answer_drm(std::uint32_t gpu, std::uint32_t number, void* arguments) {
  auto* const prime = static_cast<drm::PrimeHandle*>(arguments);
  switch (number) {
    case drm::version:
      return describe_driver(*static_cast<drm::Version*>(arguments));
    case drm::info:
      return answer_query(gpu, *static_cast<drm::Info*>(arguments));
    case drm::prime_fd_to_handle:
      return import_buffer(*prime);
    case drm::gem_va:
      return change_mapping(*static_cast<drm::VirtualAddress*>(arguments));
    case drm::get_client:
      static_cast<drm::Client*>(arguments)->auth = 1;
      return 0;
    case drm::prime_handle_to_fd:
      prime->fd = make_dmabuf(buffer_sizes[prime->handle % buffer_sizes.size()], gpu);
      return 0;
    case drm::gem_mmap:
      *static_cast<u64*>(arguments) = kMapOffset;
      return 0;
    case drm::syncobj_create:
      *static_cast<u32*>(arguments) = 1;  // its handle
      return 0;
    case drm::syncobj_destroy:
    case drm::syncobj_timeline_wait:  // a mapping is complete as soon as it is asked for
    case drm::gem_close:
    case drm::gem_metadata:
    case drm::gem_op:
      return 0;
    default:
      return refuse_ioctl("a render node", number);
  }
}

}  // namespace gfxstack::stand_in
