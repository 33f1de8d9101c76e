#include "domain/python/torch_family.hpp"

#include <algorithm>

#include "base/util/lists.hpp"
#include "base/util/text.hpp"

namespace gfxstack::python {

std::string TorchFamily::Companion::series_for(unsigned torch_minor) const {
  const unsigned minor = torch_minor + offset;
  return std::to_string(major.value()) + "." + std::to_string(std::min(minor, last.value_or(minor)));
}

TorchFamily::TorchFamily(const data::DataFiles& data) {
  data.load("torch-family.toml", [&](const util::Value& document) {
    const auto number = [](const util::Value& value) {
      return value.is_null() ? std::nullopt : std::optional(static_cast<unsigned>(value.integer()));
    };
    for (const auto& [name, row] : document["companions"].object()) {
      companions_.push_back(
          {name, number(row["major"]), number(row["offset"]).value_or(0), number(row["last"]), row["optional"].flag()});
      members_.push_back(name);
    }
    tritons_ = document["tritons"].strings();
    util::append(members_, tritons_);
    util::append(members_, document["rocm_wheels"].strings());
    cuda_only_ = document["cuda_only"].strings();
    optionally_cuda_ = document["optionally_cuda"].strings();
    for (const auto& [pattern, way] : document["cuda_builds"].object())
      cuda_builds_.emplace_back(pattern, way.string());
    portable_ = document["portable"].strings();
  });
}

bool TorchFamily::is_companion(std::string_view name) const { return util::find_named(companions_, name) != nullptr; }

bool TorchFamily::is_triton(std::string_view name) const { return util::has(tritons_, name); }

bool TorchFamily::is_member(std::string_view name) const { return util::matches_any(members_, name); }

bool TorchFamily::needs_rocm_index(std::string_view name) const {
  const Companion* companion = util::find_named(companions_, name);
  return companion != nullptr ? !companion->is_optional : is_member(name);
}

bool TorchFamily::is_optionally_cuda(std::string_view name) const { return util::has(optionally_cuda_, name); }

std::string TorchFamily::way_to_rocm_build(std::string_view name) const {
  for (const auto& [pattern, way] : cuda_builds_)
    if (util::glob_match(pattern, name)) return way;
  return "";
}

bool TorchFamily::is_cuda_only(std::string_view name) const {
  return util::matches_any(cuda_only_, name) && !util::has(portable_, name);
}

}  // namespace gfxstack::python
