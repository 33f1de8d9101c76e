#pragma once

// Where the entries of a plain bundle lie once others are gone.

#include <functional>
#include <optional>

#include "base/codec/compress.hpp"
#include "inputs/binary/bundle_headers.hpp"

namespace gfxstack::binary {

inline constexpr std::uint64_t kBundleAlignment = 4096;

// For the targets of one bundle, which to keep. It is called from several threads.
using EntryChoice = std::function<std::vector<bool>(const std::vector<std::string>& targets)>;

struct Move {
  std::uint64_t from = 0;
  std::uint64_t to = 0;
  std::uint64_t size = 0;
};

struct NewLayout {
  std::string table;
  std::vector<Move> payloads;  // in order
  std::uint64_t size = 0;
};

// Nothing if every entry stays.
std::optional<NewLayout> lay_out(const BundleTable& old, const EntryChoice& choose);

// `old` begins with the bundle.
void copy_entries(util::Input& old, const NewLayout& layout, const codec::Sink& sink);
void copy_bytes(util::Input& old, std::uint64_t count, const codec::Sink& sink);

// The first place from `position` on that is aligned as `example` is, to kBundleAlignment at most.
std::uint64_t aligned_like(std::uint64_t example, std::uint64_t position);

}  // namespace gfxstack::binary
