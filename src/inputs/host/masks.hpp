#pragma once

// The two grammars of visibility masks, as of ROCm 6.2: amd_filter_device.cpp of ROCr, and Device::init of ROCm/clr.

#include <array>
#include <string>
#include <string_view>
#include <vector>

namespace gfxstack::host {

inline constexpr const char* kRocrMask = "ROCR_VISIBLE_DEVICES";
inline constexpr const char* kHipMask = "HIP_VISIBLE_DEVICES";
inline constexpr const char* kCudaMask = "CUDA_VISIBLE_DEVICES";
inline constexpr const char* kOpenClMask = "GPU_DEVICE_ORDINAL";
inline constexpr std::array kMasks{kRocrMask, kHipMask, kCudaMask, kOpenClMask};

bool is_mask(std::string_view variable);
// On any host, if HIP gets as far as that variable.
bool hides_every_gpu(const std::string& variable, const std::string& value);

// Why the run time read no further. It keeps the GPUs named before.
enum class MaskStop {
  none,            // it read all of it
  malformed,       // neither a number nor a UUID
  out_of_range,    // negative, or not below `offered`
  unknown_uuid,    // no GPU that is offered has it
  ambiguous_uuid,  // several have it (ROCr only)
  repeated,        // ROCr only; HIP passes over a repeat
  surplus,         // ROCr reads only as many tokens as there are GPUs
  empty_token,     // from ROCr's mask, the run time fails to start
};

struct Mask {
  std::string variable;
  std::string value;
  bool applied = true;                // false: set, but HIP does not read it; the rest is then empty
  std::size_t offered = 0;            // how many GPUs it chose among
  std::vector<std::size_t> selected;  // positions among those, in the new order
  MaskStop stop = MaskStop::none;
  std::string stop_token;
};

// `uuids` has one entry for each GPU that the layer is offered.
Mask apply_rocr_mask(const std::string& value, const std::vector<std::string>& uuids);
// Not applied if the value is two quote characters, which HIP takes for unset.
Mask apply_hip_mask(const std::string& variable, const std::string& value, const std::vector<std::string>& uuids);

std::string_view name_of(MaskStop stop);
// "HIP_VISIBLE_DEVICES=0,4 ends at '4': it has 2 GPUs to choose from, counted from 0"; empty if it did not stop.
std::string describe_stop(const Mask& mask);

}  // namespace gfxstack::host
