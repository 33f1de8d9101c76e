#include "inputs/host/bare_cards.hpp"

#include "inputs/host/kernel_text.hpp"
#include "inputs/host/known.hpp"

namespace gfxstack::host {

std::vector<SmiGpu> read_bare_cards(const Sysroot& root) {
  std::vector<SmiGpu> cards;
  for (const unsigned number : root.numbered("/sys/class/drm", "card").value_or(std::vector<unsigned>())) {
    const std::string folder = "/sys/class/drm/card" + std::to_string(number) + "/device/";
    if (parse_hex(root.line(folder + "vendor")) != 0x1002U) continue;
    SmiGpu card{.index = number,
                .product = root.line(folder + "product_name"),
                .numa_node = parse_index(root.line(folder + "numa_node")),
                .vram_bytes = root.number(folder + "mem_info_vram_total")};
    if (const auto id = parse_hex(root.line(folder + "device")); id && *id <= 0xFFFF)
      if (const KnownDevice* device = known_device(static_cast<unsigned>(*id))) card.processor = device->processor;
    if (const auto used = root.number(folder + "mem_info_vram_used"); used && card.vram_bytes >= used)
      card.free_bytes = card.vram_bytes.value_or(0) - *used;
    cards.push_back(std::move(card));
  }
  return cards;
}

}  // namespace gfxstack::host
