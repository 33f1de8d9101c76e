#include "domain/python/device_wheels.hpp"

#include <algorithm>

#include "base/util/text.hpp"

namespace gfxstack::python {

bool is_device_wheel_of_others(std::string_view name, const std::vector<std::string>& processors) {
  if (!util::matches_any({"rocm-sdk-device-gfx[0-9]*", "amd-*-device-gfx[0-9]*"}, name)) return false;
  std::string start = util::replace_all(name.substr(name.rfind("gfx")), "-", "");
  start.resize(std::min(start.size(), start.find_first_not_of("0123456789abc", 3)));
  return std::ranges::none_of(processors, [&](const std::string& processor) { return processor.starts_with(start); });
}

}  // namespace gfxstack::python
