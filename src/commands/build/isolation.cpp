#include "commands/build/isolation.hpp"

#include <algorithm>

#include "base/util/lists.hpp"
#include "base/util/text.hpp"
#include "commands/render/instructions.hpp"
#include "inputs/spec/address.hpp"

namespace gfxstack::build {
namespace {

// An address in a script or a variable is left out: it says nothing about what the build must reach.
render::Words download_addresses(const spec::Spec& spec, const spec::Pins& pins) {
  render::Words addresses{spec.rocm_mirror};
  if (spec.python) {
    addresses.push_back(spec.python->index);
    util::append(addresses, spec.python->extra_indexes);
    util::append(addresses, spec.python->find_links);
  }
  if (pins.choice.python &&
      std::ranges::count(pins.packages, spec::LockedPackage::From::torch_index, &spec::LockedPackage::from) > 0)
    addresses.push_back(pins.choice.python->torch_index);
  for (const spec::LockedPackage& package : pins.packages) addresses.push_back(package.place);
  for (const spec::LockedCondaPackage& package : pins.conda) addresses.push_back(package.channel);
  for (const spec::LockedComponent& component : pins.components) {
    util::append(addresses, {component.git, component.url});
    for (const spec::LockedPackage& package : component.build_packages) addresses.push_back(package.place);
  }
  return addresses;
}

}  // namespace

engine::Isolation isolation_for(const std::string& base_stage, std::vector<std::string> addresses,
                                const data::DataFiles& data, IsolationChoice choice) {
  // Engines pass these on to a build.
  for (const char* name : {"http_proxy", "https_proxy", "HTTP_PROXY", "HTTPS_PROXY"})
    addresses.push_back(util::environment_variable(name).value_or(""));

  render::Words command{"/bin/bash", "-c", "(" + render::script_text(data, "probe-network") + ") 2>/dev/null; false",
                        "probe-network"};
  for (const std::string& address : addresses) {
    std::string origin = spec::origin_of(address);
    if (const std::size_t at = origin.rfind('@'); at != std::string::npos)
      origin = origin.substr(0, origin.find("://") + 3) + origin.substr(at + 1);
    if (!origin.empty()) util::add_once(command, origin);
  }
  return {
      .sandbox = choice == IsolationChoice::host_network ? engine::Sandbox::host_network : engine::Sandbox::standard,
      .may_weaken = choice != IsolationChoice::keep,
      .base_stage = base_stage,
      .network_probe = "RUN " + util::to_json(command, false) + "\n"};
}

engine::Isolation isolation_for(const spec::Spec& spec, const spec::Pins& pins, const render::Plan& plan,
                                const std::vector<std::string>& mirrors, const data::DataFiles& data,
                                IsolationChoice choice) {
  render::Words addresses = download_addresses(spec, pins);
  util::append(addresses, mirrors);
  for (const std::string_view word : util::split(plan.repositories, " \t\n=")) addresses.emplace_back(word);
  return isolation_for(plan.printer.print(plan.stages.front()), std::move(addresses), data, choice);
}

}  // namespace gfxstack::build
