#pragma once

#include <map>
#include <string>
#include <vector>

#include "base/util/source.hpp"

namespace gfxstack::binary {

// A file that is put together from parts of others, without copying them.
class Patchwork final : public util::Source {
 public:
  void append(util::SourcePtr part);
  void pad_to(std::uint64_t size);
  // Patches must not overlap one another. They may come before the parts that they cover.
  void overwrite(std::uint64_t offset, std::string bytes);

  std::uint64_t size() const override { return size_; }
  std::size_t read_some(std::uint64_t offset, std::span<char> buffer) const override;

 private:
  std::map<std::uint64_t, util::SourcePtr> parts_;  // by where they start; null for zeros
  std::map<std::uint64_t, std::string> patches_;
  std::uint64_t size_ = 0;
};

}  // namespace gfxstack::binary
