#pragma once

// What a scan keeps of each file. Nothing here depends on the GPUs asked about or on other layers, so it can be cached.

#include <cstdint>
#include <memory>
#include <string>
#include <tuple>
#include <vector>

#include "binary/reader.hpp"
#include "image/artifact.hpp"

namespace gfxstack::inventory {

// What one file says of a package. Some managers keep the version in one file and the list of files in another.
struct PackageRecord {
  image::PackageId id;
  std::vector<std::string> files;

  static auto fields(auto& self) { return std::tie(self.id, self.files); }
};

struct Facts {
  binary::Binary binary;
  std::vector<PackageRecord> packages;
  std::string damage;  // why a binary could not be read

  static auto fields(auto& self) { return std::tie(self.binary, self.packages, self.damage); }
};

struct FileRecord {
  image::Entry entry;
  std::uint64_t hash = 0;        // of a large file's content; 0 if it was not read in full
  std::unique_ptr<Facts> facts;  // null for most files

  static auto fields(auto& self) { return std::tie(self.entry, self.hash, self.facts); }
};

using LayerFacts = std::vector<FileRecord>;

// Smaller files are not compared for duplicates.
inline constexpr std::uint64_t kSmallestHashed = util::kMiB;

}  // namespace gfxstack::inventory
