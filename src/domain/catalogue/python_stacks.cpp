#include "domain/catalogue/python_stacks.hpp"

namespace gfxstack::catalogue {

PythonStacks::PythonStacks(const data::DataFiles& data) {
  data.load("python-stacks.toml", [&](const util::Value& document) {
    unlisted = document["unlisted"].strings();
    with_device_extras = document["with_device_extras"].strings();
    brings_torch = document["brings_torch"].strings();
    for (const util::Value& row : document["floor"].array()) floors.push_back(row["requirement"].string());
    for (const auto& [name, range] : document["accepted_torch"].object()) accepted_torch[name] = range.string();
    for (const util::Value& row : document["left_out"].array())
      left_out.push_back({row["package"].string(), row["gpus"].strings(), row["because"].string()});
    for (const auto& [requirement, needs] : document["run_time_tools"].object())
      run_time_tools.emplace_back(requirement, needs.strings());
  });
}

}  // namespace gfxstack::catalogue
