#pragma once

#include <string>
#include <vector>

#include "commands/render/plan.hpp"
#include "inputs/engine/fallback.hpp"

namespace gfxstack::build {

enum class IsolationChoice {
  as_needed,     // the engine's defaults, unless a probe shows that they cannot work
  keep,          // the engine's defaults, or failure
  host_network,  // the host's network from the start
};

// Returns how steps are to be isolated. The probes run in `base_stage`, which is the text of a stage with a shell. They
// try these addresses, the proxies and the base's own package repositories.
engine::Isolation isolation_for(const std::string& base_stage, std::vector<std::string> addresses,
                                const data::DataFiles& data, IsolationChoice choice);

// Returns how the plan's steps are to be isolated, with a probe of the servers that they download from. `mirrors` are
// the addresses that this machine's environment adds.
engine::Isolation isolation_for(const spec::Spec& spec, const spec::Pins& pins, const render::Plan& plan,
                                const std::vector<std::string>& mirrors, const data::DataFiles& data,
                                IsolationChoice choice);

}  // namespace gfxstack::build
