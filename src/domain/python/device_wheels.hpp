#pragma once

// AMD publishes the GPU code of ROCm and of torch in one wheel for each GPU, or for each family of GPUs.

#include <string>
#include <string_view>
#include <vector>

namespace gfxstack::python {

// Returns whether the name, in its normal form, is that of a device wheel which none of the processors uses. Such names
// end as in -device-gfx942, or for a family in -device-gfx11, -device-gfx115x and -device-gfx12-0.
bool is_device_wheel_of_others(std::string_view name, const std::vector<std::string>& processors);

}  // namespace gfxstack::python
