#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "base/util/file.hpp"

namespace gfxstack::codec {

// Bytes by key, one checksummed file each. Entries appear atomically, so runs can share the folder. A cache only saves
// time: an entry that is damaged, or cannot be written, is simply not there.
class DiskCache {
 public:
  // Holds nothing.
  DiskCache() = default;
  explicit DiskCache(util::Path folder) : folder_(std::move(folder)) {}
  // The user's own, or one that holds nothing if they have no home.
  static DiskCache of_user();

  bool has_folder() const { return !folder_.empty(); }

  std::optional<std::string> load(std::string_view key) const;
  void store(std::string_view key, std::string_view bytes) const;

 private:
  util::Path folder_;
};

}  // namespace gfxstack::codec
