#pragma once

// What a scan keeps of each file. Nothing here depends on the GPUs asked about or on other layers, so it can be cached.

#include <algorithm>
#include <cstdint>
#include <memory>
#include <string>
#include <tuple>
#include <vector>

#include "inputs/binary/reader.hpp"
#include "inputs/image/artifact.hpp"

namespace gfxstack::inventory {

// What a package says that one of its files holds.
struct FileClaim {
  std::optional<std::uint64_t> size;
  std::uint64_t hash = 0;  // of the digest's text; 0 if there is none

  static auto fields(auto& self) { return std::tie(self.size, self.hash); }
};

// What one file says of a package. Some managers keep the version in one file and the list of files in another.
struct PackageRecord {
  image::PackageId id;
  std::vector<std::string> files;
  std::vector<FileClaim> claims;          // one per file, where the manager keeps them
  std::vector<std::string> requirements;  // Python's, as written

  static auto fields(auto& self) { return std::tie(self.id, self.files, self.claims, self.requirements); }
};

// One thing that a metadata file says. Its extractor names the keys.
struct Setting {
  std::string key;
  std::string value;

  static auto fields(auto& self) { return std::tie(self.key, self.value); }
};

struct Facts {
  binary::Binary binary;
  std::vector<PackageRecord> packages;
  std::vector<Setting> settings;
  std::string damage;  // why it could not be read

  // The first with that key, or nothing.
  std::string_view setting(std::string_view key) const {
    const auto found = std::ranges::find(settings, key, &Setting::key);
    return found == settings.end() ? "" : std::string_view(found->value);
  }

  static auto fields(auto& self) { return std::tie(self.binary, self.packages, self.settings, self.damage); }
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
