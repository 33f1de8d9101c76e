#pragma once

#include <optional>
#include <string>

#include "commands/lock/preferences.hpp"
#include "domain/catalogue/torch_indexes.hpp"
#include "inputs/spec/spec.hpp"

namespace gfxstack::lock {

struct TorchChoice {
  std::optional<catalogue::TorchIndex> row;
  std::string url;
  std::string range;
  std::string reason;
  std::string warning;
  std::optional<util::Error> conflict;  // in place of an address
};

// The index for a spec that has Python. `base_rocm` is the release in the base, if that is known and in use.
TorchChoice choose_torch_index(const spec::Spec& spec, const std::string& base_rocm, const Preferences& preferences,
                               const data::DataFiles& data);

// Whether the packages or components that the spec names are known to bring torch.
bool brings_torch(const spec::Spec& spec, const data::DataFiles& data);

}  // namespace gfxstack::lock
