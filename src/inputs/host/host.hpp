#pragma once

// A host's AMD GPUs as one process's HIP run time would find them, read from the kernel's files. No device is opened.
// Empty text and an empty optional mean "not known". Text from the host is not escaped.

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "domain/gpu/target.hpp"
#include "inputs/host/caller.hpp"
#include "inputs/host/device_file.hpp"
#include "inputs/host/masks.hpp"
#include "inputs/host/sysroot.hpp"

namespace gfxstack::host {

// Why a GPU has no HIP index: the first that applies.
enum class Hidden {
  no,
  device_cgroup,   // someone else's GPU; if its node cannot be read, only `node` is known
  unreadable,      // its node's files are missing or garbled
  no_render_node,  // the caller has no such device file
  render_denied,   // the caller may not open it, which also keeps the run time from starting
  rocr_mask,
  unknown_target,  // an override names a processor that does not exist
  hip_mask,        // HIP_VISIBLE_DEVICES or CUDA_VISIBLE_DEVICES
  runtime_fails,   // nothing else hides it: see Host::failures
};

// Where HIP allocates a GPU's memory.
enum class Pool {
  unknown,
  vram,
  carve_out,  // RAM that the firmware set aside for an integrated GPU
  system,     // RAM shared with the CPU (GTT)
};

struct Gpu {
  unsigned node = 0;  // in the KFD topology
  std::optional<std::uint32_t> kfd_id;
  std::string product;
  std::optional<std::uint32_t> device_id;
  std::string uuid;  // as masks take it; "GPU-XX" for a zero id
  std::optional<std::uint64_t> hive_id;
  std::optional<unsigned> compute_units;

  // Features are set as this caller would get them; xnack is a prediction.
  gpu::Target target;             // the hardware's; no processor if that is not known
  gpu::Target effective_target;   // what HIP loads code for: `target`, unless it is overridden
  std::string override_variable;  // the one that is set for this GPU, even if it changes nothing
  bool integrated = false;        // the graphics of a desktop or laptop CPU; not MI300A
  bool unified_memory = false;    // those, and MI300A
  bool pre_vega = false;

  std::string pci_address;            // "0000:c1:00.0"; for a partition, its card's
  std::optional<unsigned> partition;  // its number on a card that is split
  std::optional<unsigned> numa_node;
  std::string cpu_list;  // the nearest CPUs: "0-15,64-79"
  std::optional<unsigned> render_minor;
  DeviceFile render;

  Pool pool = Pool::unknown;
  std::optional<std::uint64_t> total_bytes;      // of that pool: the KFD bank
  std::optional<std::uint64_t> free_bytes;       // an estimate
  std::optional<std::uint64_t> carve_out_bytes;  // integrated GPUs only
  std::optional<std::uint64_t> gtt_bytes;        // unified memory only

  // These two are set for each GPU whose render node the caller can open, even if the run time would not start.
  std::optional<unsigned> rocr_index;      // what ROCR_VISIBLE_DEVICES calls it
  std::optional<unsigned> override_index;  // the N of HSA_OVERRIDE_GFX_VERSION_N
  std::optional<unsigned> hip_index;       // set exactly if it is not hidden
  Hidden hidden = Hidden::no;
  std::string hidden_by;  // the variable or file at fault
};

enum class FailureCause {
  no_driver,  // there is no KFD topology
  wsl,        // nor is there on WSL, where the run time may well start but GPUs cannot be listed
  kfd_missing,
  kfd_denied,  // Host::kfd says whether by mode or by cgroup
  render_denied,
  bad_render_minor,
  bad_override,
  empty_mask_token,
};

// A reason why the run time would not start.
struct Failure {
  FailureCause cause = FailureCause::no_driver;
  std::string subject;  // the variable or file at fault
  std::string message;  // a clause that names it
};

struct Host {
  bool has_topology = false;
  bool wsl = false;  // /dev/dxg and no topology
  DeviceFile kfd;
  DeviceFile dxg;
  std::string kernel_release;
  std::string driver_version;  // only AMD's out-of-tree amdgpu has one
  std::optional<std::uint64_t> ram_bytes;
  std::optional<std::uint64_t> available_ram_bytes;

  std::vector<unsigned> cpu_nodes;
  std::vector<Gpu> gpus;          // in KFD order
  std::vector<Mask> masks;        // each that is set, in the order of application
  std::vector<Failure> failures;  // all of them, the most basic first

  bool runtime_starts() const { return failures.empty(); }
  // In HIP's order.
  std::vector<const Gpu*> visible() const;
};

// Whatever the files hold, this does not throw.
Host read_host(const Sysroot& root = Sysroot(), const Caller& caller = Caller::this_process());

// The stable names of JSON and of the C library, such as "rocr-mask"; empty for `no` and `unknown`.
std::string_view name_of(Hidden hidden);
std::string_view name_of(Pool pool);
std::string_view name_of(FailureCause cause);

// "ROCR_VISIBLE_DEVICES leaves it out"; empty if it is visible.
std::string why_hidden(const Gpu& gpu);

}  // namespace gfxstack::host
