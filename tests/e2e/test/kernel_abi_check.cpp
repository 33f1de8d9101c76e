// Compiles only if the stand-in driver's structures have the layouts of the kernel's own headers.

#include <drm/amdgpu_drm.h>
#include <linux/kfd_ioctl.h>
#include "stand_in/driver/kernel_abi.hpp"

namespace ours = gfxstack::stand_in;

#define SAME(our_type, their_type, member) \
  static_assert(offsetof(ours::our_type, member) == offsetof(their_type, member))
#define KFD(our_name, their_name) static_assert(ours::kfd::our_name == _IOC_NR(AMDKFD_IOC_##their_name))
#define DRM(our_name, their_name) static_assert(ours::drm::our_name == _IOC_NR(DRM_IOCTL_##their_name))
#define QUERY(our_name, their_name) static_assert(ours::drm::our_name == AMDGPU_INFO_##their_name)

SAME(kfd::Version, kfd_ioctl_get_version_args, minor_version);
SAME(kfd::CreateQueue, kfd_ioctl_create_queue_args, read_pointer_address);
SAME(kfd::CreateQueue, kfd_ioctl_create_queue_args, ring_size);
SAME(kfd::CreateQueue, kfd_ioctl_create_queue_args, queue_type);
SAME(kfd::CreateQueue, kfd_ioctl_create_queue_args, queue_id);
SAME(kfd::ClockCounters, kfd_ioctl_get_clock_counters_args, system_clock_freq);
SAME(kfd::Apertures, kfd_process_device_apertures, scratch_base);
SAME(kfd::Apertures, kfd_process_device_apertures, gpu_id);
SAME(kfd::GetApertures, kfd_ioctl_get_process_apertures_new_args, num_of_nodes);
SAME(kfd::CreateEvent, kfd_ioctl_create_event_args, event_id);
SAME(kfd::CreateEvent, kfd_ioctl_create_event_args, event_slot_index);
SAME(kfd::WaitEvents, kfd_ioctl_wait_events_args, timeout);
SAME(kfd::WaitEvents, kfd_ioctl_wait_events_args, wait_result);
SAME(kfd::AllocateMemory, kfd_ioctl_alloc_memory_of_gpu_args, handle);
SAME(kfd::AllocateMemory, kfd_ioctl_alloc_memory_of_gpu_args, mmap_offset);
SAME(kfd::AllocateMemory, kfd_ioctl_alloc_memory_of_gpu_args, flags);
SAME(kfd::MapMemory, kfd_ioctl_map_memory_to_gpu_args, n_success);
SAME(kfd::AvailableMemory, kfd_ioctl_get_available_memory_args, gpu_id);
SAME(kfd::DmabufInfo, kfd_ioctl_get_dmabuf_info_args, gpu_id);
SAME(kfd::DmabufInfo, kfd_ioctl_get_dmabuf_info_args, dmabuf_fd);
SAME(kfd::ImportDmabuf, kfd_ioctl_import_dmabuf_args, handle);
SAME(kfd::ImportDmabuf, kfd_ioctl_import_dmabuf_args, dmabuf_fd);
SAME(drm::Version, drm_version, name);
SAME(drm::Version, drm_version, desc);
SAME(drm::Client, drm_client, auth);
SAME(drm::PrimeHandle, drm_prime_handle, fd);
SAME(drm::Info, drm_amdgpu_info, query);
SAME(drm::DeviceInfo, drm_amdgpu_info_device, family);
SAME(drm::DeviceInfo, drm_amdgpu_info_device, cu_active_number);
SAME(drm::DeviceInfo, drm_amdgpu_info_device, ids_flags);
SAME(drm::DeviceInfo, drm_amdgpu_info_device, virtual_address_alignment);
SAME(drm::Heap, drm_amdgpu_heap_info, max_allocation);
SAME(drm::VirtualAddress, drm_amdgpu_gem_va, operation);
SAME(drm::VirtualAddress, drm_amdgpu_gem_va, map_size);

KFD(get_version, GET_VERSION);
KFD(create_queue, CREATE_QUEUE);
KFD(destroy_queue, DESTROY_QUEUE);
KFD(get_clock_counters, GET_CLOCK_COUNTERS);
KFD(create_event, CREATE_EVENT);
KFD(set_event, SET_EVENT);
KFD(wait_events, WAIT_EVENTS);
KFD(get_process_apertures_new, GET_PROCESS_APERTURES_NEW);
KFD(alloc_memory_of_gpu, ALLOC_MEMORY_OF_GPU);
KFD(free_memory_of_gpu, FREE_MEMORY_OF_GPU);
KFD(map_memory_to_gpu, MAP_MEMORY_TO_GPU);
KFD(unmap_memory_from_gpu, UNMAP_MEMORY_FROM_GPU);
KFD(get_dmabuf_info, GET_DMABUF_INFO);
KFD(import_dmabuf, IMPORT_DMABUF);
KFD(svm, SVM);
KFD(set_xnack_mode, SET_XNACK_MODE);
KFD(available_memory, AVAILABLE_MEMORY);
DRM(version, VERSION);
DRM(get_client, GET_CLIENT);
DRM(gem_close, GEM_CLOSE);
DRM(prime_handle_to_fd, PRIME_HANDLE_TO_FD);
DRM(prime_fd_to_handle, PRIME_FD_TO_HANDLE);
DRM(syncobj_create, SYNCOBJ_CREATE);
DRM(syncobj_destroy, SYNCOBJ_DESTROY);
DRM(syncobj_timeline_wait, SYNCOBJ_TIMELINE_WAIT);
DRM(gem_mmap, AMDGPU_GEM_MMAP);
DRM(info, AMDGPU_INFO);
DRM(gem_metadata, AMDGPU_GEM_METADATA);
DRM(gem_va, AMDGPU_GEM_VA);
DRM(gem_op, AMDGPU_GEM_OP);
QUERY(accel_working, ACCEL_WORKING);
QUERY(vram_usage, VRAM_USAGE);
QUERY(vram_gtt, VRAM_GTT);
QUERY(dev_info, DEV_INFO);
QUERY(memory, MEMORY);
QUERY(sensor, SENSOR);

static_assert(sizeof(ours::kfd::Apertures) == sizeof(kfd_process_device_apertures));
static_assert(ours::kfd::kAqlQueue == KFD_IOC_QUEUE_TYPE_COMPUTE_AQL);
static_assert(ours::kfd::kWaitTimedOut == KFD_IOC_WAIT_RESULT_TIMEOUT);
static_assert(ours::kfd::kVram == KFD_IOC_ALLOC_MEM_FLAGS_VRAM);
static_assert(ours::kfd::kUserPointer == KFD_IOC_ALLOC_MEM_FLAGS_USERPTR);
