#pragma once

#include <map>
#include <string>
#include <string_view>

namespace gfxstack::rootfs {

// The environment variables that a container gets.
class Variables {
 public:
  // `given` is laid over the image's own.
  Variables(std::map<std::string, std::string> image, const std::map<std::string, std::string>& given)
      : values_(std::move(image)), given_(given) {
    for (const auto& [name, value] : given) values_[name] = value;
  }

  bool has(const std::string& name) const { return values_.contains(name); }
  // Empty if it is not set.
  std::string_view operator[](const std::string& name) const {
    return has(name) ? std::string_view(values_.at(name)) : "";
  }
  // Whether the value comes from the image.
  bool is_baked(const std::string& name) const { return has(name) && !given_.contains(name); }

 private:
  std::map<std::string, std::string> values_;
  std::map<std::string, std::string> given_;
};

}  // namespace gfxstack::rootfs
