#pragma once

// From the GPUs to a release of ROCm, a base, an index for torch and a Python. What the spec sets is kept.

#include <optional>
#include <string>
#include <vector>

#include "commands/lock/base_facts.hpp"
#include "commands/lock/preferences.hpp"
#include "domain/catalogue/distributions.hpp"
#include "inputs/spec/lock.hpp"

namespace gfxstack::lock {

struct Chosen {
  spec::Choice choice;
  std::vector<std::string> reasons;  // one line for each thing that the spec left open
  std::vector<std::string> warnings;
  // Why there is no index for torch. It matters only if the packages turn out to need one.
  std::optional<util::Error> no_torch;
};

// Reads nothing but `data`. An impossible request is an Error that names the conflict and the ways out.
Chosen choose(const spec::Spec& spec, const data::DataFiles& data, const std::optional<BaseFacts>& base = std::nullopt,
              const Preferences& preferences = {});

// The distribution of which this base is a plain image, with no Python packages to be found in it.
std::optional<catalogue::Distribution> plain_distribution(const spec::Base& base, const data::DataFiles& data);

// Throws if the spec sets a key that would have no effect on what was chosen for it.
void refuse_idle_keys(const spec::Spec& spec, const spec::Choice& choice, const data::DataFiles& data);

}  // namespace gfxstack::lock
