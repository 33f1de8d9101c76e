#pragma once

#include <cstdint>
#include <optional>
#include <string_view>
#include <vector>

#include "inputs/host/host.hpp"

namespace gfxstack::host {

// One direction of a route from a GPU to another GPU or a CPU. Its ends are KFD nodes.
struct Link {
  unsigned from = 0;
  unsigned to = 0;
  std::string_view kind;           // "xgmi", "pcie" or "other"
  bool direct = true;              // otherwise through other nodes
  std::optional<unsigned> weight;  // KFD's measure of distance
  std::optional<std::uint64_t> bytes_per_second;
  std::optional<bool> peer_dma;
};

// Apart from read_host, because 64 partitions have 4,000 of them. A link whose end cannot be read is left out.
std::vector<Link> read_links(const Sysroot& root, const Host& host);

}  // namespace gfxstack::host
