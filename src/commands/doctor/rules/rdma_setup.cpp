#include <fmt/core.h>

#include "base/util/cursor.hpp"
#include "base/util/lists.hpp"
#include "base/util/text.hpp"
#include "commands/doctor/rule.hpp"

namespace gfxstack::doctor {
namespace {

void check_provider(const catalogue::RdmaProvider& provider, const host::RdmaAdapter& adapter, const ImageFacts& image,
                    Findings& findings) {
  const auto found = image.providers.find(provider.name);
  const std::string mount =
      fmt::format("mount the host's lib{}-rdmav*.so into the image's libibverbs folder", provider.name);
  if (found == image.providers.end()) {
    findings.add(
        Severity::warning,
        fmt::format("the image has libibverbs, but not the provider {} that {} needs", provider.name, adapter.name), {},
        "in the image: apt-get install ibverbs-providers, in a release that has it\nor " + mount);
    return;
  }
  const bool is_rdma_cores = found->second == "ibverbs-providers" || found->second == "libibverbs";
  if (is_rdma_cores && provider.abi && adapter.abi && provider.abi != adapter.abi)
    findings.add(Severity::warning,
                 fmt::format("the driver of {} speaks ABI {}, and the image's provider {}, of {}, speaks {}",
                             adapter.name, *adapter.abi, provider.name, found->second, *provider.abi),
                 {}, "install the vendor's provider, of the host driver's release, in the image\nor " + mount);
}

void check_rdma_setup(const Subject& subject, Findings& findings) {
  std::vector<host::RdmaAdapter> adapters = subject.surroundings.adapters;
  if (adapters.empty()) return;
  const std::string first = adapters[0].name;
  std::erase_if(adapters, [](const host::RdmaAdapter& adapter) { return !adapter.verbs.usable(); });
  if (adapters.empty()) {
    findings.add(Severity::note,
                 "the RDMA adapter " + first + " cannot be opened, so RCCL would use sockets between nodes", {},
                 "start the container with --device /dev/infiniband --ulimit memlock=-1, or with `gfxstack run`");
    return;
  }
  if (const auto limit = subject.surroundings.locked_bytes; limit && *limit < util::kGiB)
    findings.add(
        Severity::warning,
        fmt::format("the process may lock only {}, and RDMA locks all that it sends", util::human_bytes(*limit)), {},
        subject.place == host::Place::container ? "start the container with --ulimit memlock=-1"
                                                : "on the host: echo '* - memlock unlimited' | sudo tee "
                                                  "/etc/security/limits.d/rdma.conf\nthen log in again");
  if (!subject.image || !subject.image->libraries.contains("libibverbs")) return;
  for (const catalogue::RdmaProvider& provider : subject.settings.providers) {
    const auto adapter = std::ranges::find_if(
        adapters, [&](const host::RdmaAdapter& each) { return util::has(provider.drivers, each.driver); });
    if (adapter != adapters.end()) check_provider(provider, *adapter, *subject.image, findings);
  }
}

}  // namespace

extern const Rule rdma_setup{
    .id = "rdma-setup",
    .summary = "an RDMA adapter is not passed in, has no matching provider in the image, or cannot lock memory",
    .why = "RCCL then fails with `No IB devices found`, or quietly uses sockets, which are many times slower.",
    .remedy = "pass /dev/infiniband with unlimited locked memory, and use a provider that matches the host's driver",
    .bad =
        "gpu gfx942\n"
        "rdma-adapter\n"
        "file /proc/self/limits Max locked memory  8388608  8388608  bytes\n",
    .good =
        "gpu gfx942\n"
        "rdma-adapter\n",
    .check = check_rdma_setup,
};

}  // namespace gfxstack::doctor
