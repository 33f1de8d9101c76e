#pragma once

#include <optional>
#include <string>
#include "base/util/file.hpp"
#include "commands/test/card_facts.hpp"
#include "domain/gpu/table.hpp"

namespace gfxstack::test {

// The kind of GPU that a test stands in for. data/cards.toml explains the fields.
struct Card {
  gpu::Target target;
  std::string name;
  CardFacts facts;
  unsigned dies = 1;
  unsigned wave_size = 64;
  unsigned most_waves = 8;
  unsigned lds_kib = 64;
  bool has_ecc = false;
};

// Returns nothing for a GPU that data/cards.toml has no card for. `count` is of cards, one of which may be two GPUs.
std::optional<Card> card_for(const gpu::Gpu& gpu, unsigned count, std::optional<std::uint64_t> memory,
                             const data::DataFiles& data);

// Writes the files of /sys and /dev that the kernel's driver would publish for these cards into a new folder.
void write_tree(const Card& card, const util::Path& folder);

}  // namespace gfxstack::test
