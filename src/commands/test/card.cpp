#include "commands/test/card.hpp"

#include <algorithm>
#include "base/util/lists.hpp"
#include "base/util/text.hpp"
#include "domain/catalogue/gpu_memory.hpp"
#include "inputs/host/known.hpp"

namespace gfxstack::test {
namespace {

std::uint32_t number_in(const util::Value& value, std::int64_t least, std::int64_t most) {
  return static_cast<std::uint32_t>(std::clamp(value.integer(), least, most));
}

// No layout of shader engines is published for every card, and the run time needs only one that holds the units.
void lay_out_units(Card& card) {
  const bool is_rdna = card.wave_size == 32;
  const std::uint32_t units_per_engine = is_rdna ? 20 : 16;
  card.facts.arrays_per_engine = is_rdna && card.facts.compute_units > 4 ? 2 : 1;
  card.facts.shader_engines =
      card.dies > 1 ? 4 * card.dies : (card.facts.compute_units + units_per_engine - 1) / units_per_engine;
}

}  // namespace

std::optional<Card> card_for(const gpu::Gpu& gpu, unsigned count, std::optional<std::uint64_t> memory,
                             const data::DataFiles& data) {
  const gpu::Table table(data);
  const gpu::Processor& processor = *table.find(gpu.target.processor);
  return data.load("cards.toml", [&](const util::Value& document) -> std::optional<Card> {
    const util::Value::Object& cards = document["cards"].object();
    auto row = std::ranges::find(cards, gpu.product, &util::Value::Member::first);
    if (row == cards.end())
      row = std::ranges::find_if(cards, [&](const auto& each) { return util::has(processor.products, each.first); });
    const util::Value::Array& generations = document["generation"].array();
    const auto generation = std::ranges::find_if(generations, [&](const util::Value& each) {
      return util::matches_any(each["targets"].strings(), processor.name);
    });
    if (row == cards.end() || generation == generations.end()) return std::nullopt;

    catalogue::ProductMemory sold = catalogue::memory_of(gpu.product, data);
    if (!sold.gib) sold = catalogue::memory_of(row->first, data);
    const double usable = sold.gib ? sold.usable_bytes() / static_cast<double>(sold.devices)
                                   : static_cast<double>(std::uint64_t{number_in(document["apu_gib"], 1, 1024)} << 30U);
    const host::KnownProcessor* known = host::known_processor(processor.name);
    Card card;
    card.target = gpu.target;
    card.name = row->second["name"].string();
    card.dies = number_in(row->second["dies"], 1, 16);
    card.wave_size = number_in((*generation)["wave"], 32, 64);
    card.most_waves = number_in((*generation)["waves"], 1, 64);
    card.lds_kib = number_in((*generation)["lds"], 1, 1024);
    card.has_ecc = processor.has_sramecc && gpu.target.sramecc != gpu::Setting::off;
    card.facts = {.memory = memory.value_or(static_cast<std::uint64_t>(usable)),
                  .count = count * static_cast<std::uint32_t>(sold.devices),
                  .device_id = number_in(row->second["id"], 0, 0xFFFF),
                  .revision = number_in(row->second["revision"], 0, 0xFF),
                  .family = number_in((*generation)["family"], 0, 255),
                  .compute_units = number_in(row->second["units"], 1, 1024),
                  .is_integrated = sold.shares_ram || (known != nullptr && known->integrated) ? 1U : 0U};
    card.name.copy(card.facts.name.data(), card.facts.name.size() - 1);
    lay_out_units(card);
    return card;
  });
}

}  // namespace gfxstack::test
