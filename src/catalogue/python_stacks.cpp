#include "catalogue/python_stacks.hpp"

#include <algorithm>

namespace gfxstack::catalogue {

std::string PythonStacks::Companion::series_for(unsigned torch_minor) const {
  const unsigned minor = torch_minor + offset;
  return std::to_string(major) + "." + std::to_string(std::min(minor, last.value_or(minor)));
}

PythonStacks::PythonStacks(const gpu::DataFiles& data) {
  data.load("python-stacks.toml", [&](const util::Value& document) {
    family = document["family"].strings();
    unlisted = document["unlisted"].strings();
    with_device_extras = document["with_device_extras"].strings();
    cuda_only = document["cuda_only"].strings();
    brings_torch = document["brings_torch"].strings();
    const auto number = [](const util::Value& value) { return static_cast<unsigned>(value.integer()); };
    for (const auto& [name, row] : document["companions"].object()) {
      companions.push_back({name, number(row["major"]), number(row["offset"])});
      if (!row["last"].is_null()) companions.back().last = number(row["last"]);
    }
    for (const util::Value& row : document["floor"].array()) floors.push_back(row["requirement"].string());
    for (const util::Value& row : document["left_out"].array())
      left_out.push_back({row["package"].string(), row["gpus"].strings(), row["because"].string()});
    for (const auto& [requirement, needs] : document["run_time_tools"].object())
      run_time_tools.emplace_back(requirement, needs.strings());
  });
}

}  // namespace gfxstack::catalogue
