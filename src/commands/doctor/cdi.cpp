#include "commands/doctor/cdi.hpp"

#include <filesystem>

#include "base/util/error.hpp"
#include "base/util/lists.hpp"
#include "base/util/text.hpp"
#include "base/util/value.hpp"
#include "commands/doctor/yaml_reader.hpp"

namespace gfxstack::doctor {
namespace {

constexpr const char* kKind = "amd.com/gpu";

void add_devices(const host::Sysroot& root, const std::string& file, std::vector<CdiDevice>& devices) try {
  const util::Value document = (file.ends_with(".json") ? util::parse_json : parse_yaml)(root.read(file).text);
  if (document["kind"].string() != kKind) return;
  for (const util::Value& entry : document["devices"].array()) {
    CdiDevice device{.name = std::string(kKind) + "=" + entry["name"].string(), .file = file};
    for (const util::Value* edits : {&entry["containerEdits"], &document["containerEdits"]})
      for (const util::Value& node : (*edits)["deviceNodes"].array()) device.nodes.push_back(node["path"].string());
    device.is_stale = !std::ranges::all_of(device.nodes, [&](const std::string& node) { return root.exists(node); });
    // Of two with one name, engines take the later.
    std::erase_if(devices, [&](const CdiDevice& other) { return other.name == device.name; });
    devices.push_back(std::move(device));
  }
} catch (const util::FormatError&) {
  return;
}

}  // namespace

std::vector<CdiDevice> read_cdi(const host::Sysroot& root) {
  std::vector<CdiDevice> devices;
  for (const std::string folder : {"/etc/cdi/", "/var/run/cdi/"}) {
    std::error_code error;
    for (std::filesystem::directory_iterator entry(root.locate(folder), error), end; !error && entry != end;
         entry.increment(error))
      if (entry->path().extension() == ".json" || entry->path().extension() == ".yaml")
        add_devices(root, folder + entry->path().filename().string(), devices);
  }
  return devices;
}

const CdiDevice* cdi_device_for(const std::string& render_node, const std::vector<CdiDevice>& devices) {
  const auto is_render = [](const std::string& node) { return util::contains(node, "/renderD"); };
  for (const CdiDevice& device : devices)
    if (!device.is_stale && !device.name.ends_with("=all") && util::has(device.nodes, render_node) &&
        util::has(device.nodes, "/dev/kfd") && std::ranges::count_if(device.nodes, is_render) == 1)
      return &device;
  return nullptr;
}

}  // namespace gfxstack::doctor
