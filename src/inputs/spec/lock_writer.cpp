#include <algorithm>
#include <array>

#include "inputs/spec/lock.hpp"
#include "inputs/spec/toml_text.hpp"

namespace gfxstack::spec {
namespace {

using util::Value;
using From = LockedPackage::From;

Value::Object sorted(Value::Object members) {
  std::ranges::sort(members, {}, &Value::Member::first);
  return members;
}

Value::Object entries_of(const std::vector<LockedPackage>& packages) {
  Value::Object entries;
  for (const LockedPackage& package : packages) {
    const auto place_if = [&](From from) { return package.from == from ? package.place : ""; };
    entries.emplace_back(package.name, Value::Object{{"version", package.version},
                                                     {"index", package.from == From::torch_index ? "torch" : ""},
                                                     {"url", place_if(From::url)},
                                                     {"git", place_if(From::git)},
                                                     {"file", place_if(From::file)},
                                                     {"ref", package.ref},
                                                     {"commit", package.commit},
                                                     {"subdirectory", package.subdirectory},
                                                     {"source", package.is_source},
                                                     {"sha256", package.sha256}});
  }
  return sorted(std::move(entries));
}

Value::Object entries_of(const std::vector<LockedCondaPackage>& packages) {
  Value::Object entries;
  for (const auto& [name, version, channel, file, sha256] : packages)
    entries.emplace_back(name,
                         Value::Object{{"version", version}, {"channel", channel}, {"file", file}, {"sha256", sha256}});
  return sorted(std::move(entries));
}

Value::Object entries_of(const PythonChoice& python) {
  constexpr std::array kTorchSources{"index", "base", "component"};
  constexpr std::array kInterpreters{"distribution", "base", "conda"};
  return {{"version", python.version},
          {"prefix", python.prefix},
          {"interpreter", kInterpreters.at(static_cast<std::size_t>(python.interpreter))},
          {"torch_from", kTorchSources.at(static_cast<std::size_t>(python.torch_from))},
          {"torch_row", python.torch_row},
          {"torch_index", python.torch_index},
          {"torch_range", python.torch_range},
          {"left_out", python.left_out}};
}

std::string text_of(const std::string& table, const Pins& pins) {
  const Choice& choice = pins.choice;
  std::string text = toml_table(table, {{"inputs", pins.inputs}, {"gpus", pins.gpus}});
  text += toml_table(table + ".base", {{"debian", choice.base.debian_suite},
                                       {"image", choice.base.image},
                                       {"digest", pins.base_digest},
                                       {"id", pins.base_id},
                                       {"distribution", choice.distribution},
                                       {"manager", choice.manager},
                                       {"glibc", choice.glibc}});
  text += toml_table(table + ".rocm", {{"from", name_of(choice.rocm_from)}, {"version", choice.rocm_version}});
  if (choice.python) text += toml_table(table + ".python", entries_of(*choice.python));
  text += toml_table(table + ".conda", entries_of(pins.conda));
  text += toml_table(table + ".packages", entries_of(pins.packages));
  text += toml_table(table + ".build_packages", entries_of(pins.build_packages));
  std::vector<LockedComponent> components = pins.components;
  std::ranges::sort(components, {}, &LockedComponent::name);
  for (const LockedComponent& each : components) {
    const std::string header = table + ".components." + toml_key(each.name);
    text += toml_table(header, {{"git", each.git},
                                {"ref", each.ref},
                                {"commit", each.commit},
                                {"url", each.url},
                                {"sha256", each.sha256},
                                {"wheel", each.wheel},
                                {"version", each.version},
                                {"requires", each.requirements},
                                {"needs", each.needs},
                                {"uses_torch_index", each.uses_torch_index}});
    text += toml_table(header + ".build_packages", entries_of(each.build_packages));
  }
  return text;
}

}  // namespace

std::string to_text(const Lock& lock) {
  std::string text = "# Written by `gfxstack lock`. Commit it with the spec.\nschema = 1\n";
  for (const auto& [variant, pins] : lock)
    text += text_of(variant.empty() ? "default" : "variants." + toml_key(variant), pins);
  return text;
}

}  // namespace gfxstack::spec
