#include "commands/gpus/report.hpp"
#include "inputs/host/kernel_text.hpp"

namespace gfxstack::gpus {
namespace {

using util::or_null;
using util::Value;

Value name_or_null(std::string_view name) { return or_null(std::string(name)); }

Value id_of(const gpu::Target& target) { return target.processor.empty() ? Value() : Value(target.id()); }

Value value_of(const host::DeviceFile& file) {
  if (file.path.empty()) return {};
  const auto if_there = [&](unsigned number) { return file.on_host ? Value(number) : Value(); };
  return Value::Object{{"path", file.path},
                       {"access", name_of(file.access)},
                       {"owner", if_there(file.owner)},
                       {"group", if_there(file.group)},
                       {"mode", if_there(file.mode)}};
}

Value value_of(const host::Gpu& gpu) {
  const auto if_identified = [&](bool flag) { return flag || !gpu.target.processor.empty() ? Value(flag) : Value(); };
  return Value::Object{{"node", gpu.node},
                       {"hip_index", gpu.hip_index},
                       {"product", or_null(gpu.product)},
                       {"target", or_null(gpu.target.processor)},
                       {"target_id", id_of(gpu.target)},
                       {"effective_target_id", id_of(gpu.effective_target)},
                       {"device_id", gpu.device_id ? Value("0x" + host::to_hex(*gpu.device_id, 4)) : Value()},
                       {"compute_units", gpu.compute_units},
                       {"uuid", or_null(gpu.uuid)},
                       {"hive_id", gpu.hive_id ? Value(std::to_string(*gpu.hive_id)) : Value()},
                       {"pci_address", or_null(gpu.pci_address)},
                       {"partition", gpu.partition},
                       {"numa_node", gpu.numa_node},
                       {"cpu_list", or_null(gpu.cpu_list)},
                       {"render_minor", gpu.render_minor},
                       {"render_node", value_of(gpu.render)},
                       {"integrated", if_identified(gpu.integrated)},
                       {"unified_memory", if_identified(gpu.unified_memory)},
                       {"pool", name_or_null(name_of(gpu.pool))},
                       {"total_bytes", gpu.total_bytes},
                       {"free_bytes", gpu.free_bytes},
                       {"carve_out_bytes", gpu.carve_out_bytes},
                       {"hidden", name_or_null(name_of(gpu.hidden))},
                       {"hidden_by", or_null(gpu.hidden_by)}};
}

Value value_of(const host::SmiGpu& gpu) {
  return Value::Object{{"index", gpu.index},
                       {"product", or_null(gpu.product)},
                       {"target", or_null(gpu.processor)},
                       {"compute_units", gpu.compute_units},
                       {"uuid", or_null(gpu.uuid)},
                       {"pci_address", or_null(gpu.pci_address)},
                       {"numa_node", gpu.numa_node},
                       {"total_bytes", gpu.vram_bytes},
                       {"free_bytes", gpu.free_bytes}};
}

// With the keys of a GPU from KFD, so that a script need not mind the source. What the tool cannot know is null.
Value as_kfd_gpu(const host::SmiGpu& listed) {
  const Value known = value_of(listed);
  const Value blank = value_of(host::Gpu());
  Value row = Value::Object{{"node", listed.node}, {"smi_index", listed.index}};
  for (const auto& [key, ignored] : blank.object())
    if (key != "node") row.add(key, known[key]);
  return row;
}

Value value_of(const host::Mask& mask) {
  const bool stopped = mask.stop != host::MaskStop::none;
  return Value::Object{{"variable", mask.variable},
                       {"value", mask.value},
                       {"applied", mask.applied},
                       {"stop", name_or_null(name_of(mask.stop))},
                       {"stop_token", stopped ? Value(mask.stop_token) : Value()}};
}

Value value_of(const host::Failure& failure) {
  return Value::Object{{"cause", name_of(failure.cause)}, {"subject", failure.subject}, {"message", failure.message}};
}

Value value_of(const host::Link& link) {
  return Value::Object{{"from", link.from},        {"to", link.to},         {"kind", link.kind},
                       {"direct", link.direct},    {"weight", link.weight}, {"bytes_per_second", link.bytes_per_second},
                       {"peer_dma", link.peer_dma}};
}

template <class Item>
Value values_of(const std::vector<Item>& items) {
  Value values = Value::Array();
  for (const Item& item : items) values.push(value_of(item));
  return values;
}

}  // namespace

Value to_value(const GpusReport& report) {
  const host::Host& host = report.host;
  Value gpus = values_of(host.gpus);
  Value source = host.has_topology ? Value("kfd") : Value();
  if (report.fallback && !report.fallback->gpus.empty()) {
    source = report.fallback->tool;
    for (const host::SmiGpu& listed : report.fallback->gpus) gpus.push(as_kfd_gpu(listed));
  }
  Value errors = Value::Array();
  for (const auto* answer : {&report.fallback, &report.nvidia})
    if (*answer && !(*answer)->error.empty())
      errors.push(Value::Object{{"tool", (*answer)->tool}, {"message", (*answer)->error}});

  Value document = Value::Object{{"schema", 1},
                                 {"runtime_starts", host.wsl ? Value() : Value(host.runtime_starts())},
                                 {"failures", values_of(host.failures)},
                                 {"source", source},
                                 {"wsl", host.wsl},
                                 {"kernel", or_null(host.kernel_release)},
                                 {"driver", or_null(host.driver_version)},
                                 {"kfd", value_of(host.kfd)},
                                 {"masks", values_of(host.masks)},
                                 {"gpus", gpus},
                                 {"cards_without_kfd", values_of(report.bare_cards)},
                                 {"nvidia_gpus", report.nvidia ? values_of(report.nvidia->gpus) : Value::Array()},
                                 {"tool_errors", errors}};
  if (report.links) document.add("links", values_of(*report.links));
  if (!report.checked_against.empty())
    document.add("cross_check",
                 Value::Object{{"tool", report.checked_against}, {"disagreements", report.disagreements}});
  return document;
}

}  // namespace gfxstack::gpus
