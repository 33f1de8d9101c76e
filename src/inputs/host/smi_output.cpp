#include "inputs/host/smi_output.hpp"

#include <algorithm>
#include <array>

#include "base/util/error.hpp"
#include "base/util/text.hpp"
#include "base/util/value.hpp"
#include "inputs/host/kernel_text.hpp"
#include "inputs/host/known.hpp"

namespace gfxstack::host {
namespace {

using util::Value;
using Size = std::optional<std::uint64_t>;

// Warnings may stand before and after the document, and may have brackets of their own.
Value document_in(std::string_view output) {
  constexpr int kMostTries = 8;
  const std::string_view text = output.substr(0, output.find_last_of("]}") + 1);
  int tries = 0;
  for (const std::string_view line : util::split(text, "\n")) {
    if (!line.starts_with('[') && !line.starts_with('{')) continue;
    try {
      return util::parse_json(text.substr(static_cast<std::size_t>(line.data() - text.data())));
    } catch (const util::FormatError&) {
      if (++tries == kMostTries) break;
    }
  }
  throw util::FormatError("it printed no JSON");
}

// Any section may be the text "N/A".
const Value& member(const Value& value, std::string_view key) {
  static const Value kNothing;
  return value.is_object() ? value[key] : kNothing;
}

std::string text_of(const Value& value) {
  if (value.is_integer()) return std::to_string(value.integer());
  if (value.is_real()) return std::to_string(value.real());
  return value.is_string() && !util::contains(value.string(), "N/A") ? std::string(util::trim(value.string())) : "";
}

// 8176, "8176 MB" or {"value": 8176, "unit": "MB"}. The tool's MB is a MiB.
Size size_of(const Value& value) {
  std::string text = value.is_object() ? text_of(value["value"]) + text_of(value["unit"]) : text_of(value);
  if (text.find_first_not_of("0123456789.") == std::string::npos) text += "M";
  if (text.ends_with('B') && text.size() > 1 && text[text.size() - 2] > '9') text.pop_back();
  return parse_memory_size(text);
}

// "0000:1E:00.0", and nvidia-smi's "00000000:1E:00.0".
std::string reported_pci_address(std::string_view text) {
  const std::vector<std::string_view> parts = util::split(text, ":.");
  if (parts.size() != 4 || !std::ranges::all_of(parts, [](auto part) { return parse_hex(part).has_value(); }))
    return "";
  const auto part = [&](std::size_t i, std::size_t digits) { return to_hex(parse_hex(parts[i]).value_or(0), digits); };
  return part(0, 4) + ":" + part(1, 2) + ":" + part(2, 2) + "." + part(3, 1);
}

// One release spells gfx90a as gfx9010, and old ones give no target, so the PCI id decides where the name fails.
std::string reported_processor(const std::string& name, const std::string& device_id) {
  if (known_processor(name) != nullptr) return name;
  const std::uint64_t id = parse_hex(device_id).value_or(0);
  if (const KnownDevice* device = id <= 0xFFFF ? known_device(static_cast<unsigned>(id)) : nullptr)
    return std::string(device->processor);
  if (name == "gfx9010") return "gfx90a";
  return name.starts_with("gfx") && name.size() >= 6 && parse_hex(name.substr(3)) ? name : "";
}

Size unused(Size total, Size used) { return total && used && *used <= *total ? Size(*total - *used) : std::nullopt; }

template <class T>
void fill(T& field, T value) {
  if (field == T()) field = std::move(value);
}

void merge_memory(const Value& row, SmiGpu& gpu) {
  constexpr std::array kTotals{"total_vram", "vram_total", "fb_total", "total", "size", "vram_size_mb"};
  constexpr std::array kUses{"used_vram", "vram_used", "fb_used", "used"};
  Size total;
  Size used;
  for (const char* name : {"mem_usage", "vram", "fb_usage", "fb_memory_usage"}) {
    for (const char* key : kTotals) fill(total, size_of(member(row[name], key)));
    for (const char* key : kUses) fill(used, size_of(member(row[name], key)));
  }
  if (total == 0U) return;  // MI300A, or a failed query
  fill(gpu.vram_bytes, total);
  fill(gpu.free_bytes, unused(total, used));
}

void merge_row(const Value& row, SmiGpu& gpu) {
  const Value& asic = row["asic"];
  fill(gpu.product, text_of(member(asic, "market_name")));
  fill(gpu.processor,
       reported_processor(text_of(member(asic, "target_graphics_version")), text_of(member(asic, "device_id"))));
  fill(gpu.compute_units, parse_index(text_of(member(asic, "num_compute_units"))));
  fill(gpu.pci_address, reported_pci_address(text_of(row["bdf"])));
  fill(gpu.pci_address, reported_pci_address(text_of(member(row["bus"], "bdf"))));
  fill(gpu.uuid, text_of(row["hip_uuid"]));
  fill(gpu.node, parse_index(text_of(row["node_id"])));
  fill(gpu.numa_node, parse_index(text_of(member(row["numa"], "node"))));
  merge_memory(row, gpu);
}

// In a bare row, "gpu" is a number and no envelope.
Value::Array rows_of(const Value& document) {
  if (document.is_array()) return document.array();
  for (const char* envelope : {"gpu_data", "gpus", "gpu"})
    if (document[envelope].is_array()) return document[envelope].array();
  return {document};
}

SmiGpu rocm_smi_card(unsigned index, const Value& card) {
  const auto text = [&](std::string_view key) {
    for (const auto& [name, value] : card.object())
      if (util::lower(name) == key) return text_of(value);
    return std::string();
  };
  const std::string device_id = text("device id").empty() ? text("gpu id") : text("device id");
  SmiGpu gpu{.index = index,
             .product = text("card series"),
             .processor = reported_processor(text("gfx version"), device_id),
             .pci_address = reported_pci_address(text("pci bus")),
             .node = parse_index(text("node id")),
             .numa_node = parse_index(text("(topology) numa node")),
             .vram_bytes = parse_quantity(text("vram total memory (b)"))};
  if (gpu.vram_bytes == 0U) gpu.vram_bytes.reset();
  gpu.free_bytes = unused(gpu.vram_bytes, parse_quantity(text("vram total used memory (b)")));
  if (const auto id = parse_hex(text("unique id")); id && *id != 0) gpu.uuid = "GPU-" + to_hex(*id, 16);
  return gpu;
}

}  // namespace

void merge_amd_smi(std::string_view output, std::vector<SmiGpu>& gpus) {
  for (const Value& row : rows_of(document_in(output))) {
    const auto index = parse_index(text_of(member(row, "gpu")));
    if (!index) continue;
    auto place = std::ranges::lower_bound(gpus, *index, {}, &SmiGpu::index);
    if (place == gpus.end() || place->index != *index) place = gpus.insert(place, {.index = *index});
    merge_row(row, *place);
  }
}

std::vector<SmiGpu> parse_rocm_smi(std::string_view output) {
  const Value document = document_in(output);
  std::vector<SmiGpu> gpus;
  for (const auto& [key, card] : document.object())
    if (const auto index = key.starts_with("card") ? parse_index(key.substr(4)) : std::nullopt;
        index && card.is_object())
      gpus.push_back(rocm_smi_card(*index, card));
  std::ranges::sort(gpus, {}, &SmiGpu::index);
  return gpus;
}

std::vector<SmiGpu> parse_nvidia_smi(std::string_view output) {
  std::vector<SmiGpu> gpus;
  for (const std::string_view line : util::split(output, "\n")) {
    const std::vector<std::string_view> fields = util::split(line, ",");
    const auto index = fields.size() >= 6 ? parse_index(util::trim(fields[0])) : std::nullopt;
    if (!index) continue;
    // The name comes last because it may have commas.
    gpus.push_back({.index = *index,
                    .product = text_of(line.substr(static_cast<std::size_t>(fields[5].data() - line.data()))),
                    .pci_address = reported_pci_address(util::trim(fields[2])),
                    .uuid = text_of(fields[1]),
                    .vram_bytes = size_of(fields[3]),
                    .free_bytes = size_of(fields[4])});
  }
  return gpus;
}

}  // namespace gfxstack::host
