#pragma once

#include <compare>
#include <string>
#include <string_view>
#include <vector>

namespace gfxstack::util {

std::string_view program_version();

// The leading dotted numbers of a version: "6.3.42134-9a63ab0" is 6.3.42134. Missing parts compare as zero.
class Version {
 public:
  Version() = default;
  explicit Version(std::string_view text);

  bool empty() const { return parts_.empty(); }
  unsigned part(std::size_t index) const { return index < parts_.size() ? parts_[index] : 0; }
  std::string major_minor() const;

  std::strong_ordering operator<=>(const Version& other) const;
  bool operator==(const Version& other) const { return std::is_eq(*this <=> other); }

 private:
  std::vector<unsigned> parts_;
};

}  // namespace gfxstack::util
