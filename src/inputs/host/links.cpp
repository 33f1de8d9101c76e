#include "inputs/host/links.hpp"

#include "inputs/host/kernel_text.hpp"
#include "inputs/host/topology.hpp"

namespace gfxstack::host {
namespace {

constexpr std::uint32_t kPcie = 2;
constexpr std::uint32_t kXgmi = 11;
constexpr std::uint32_t kNoPeerDma = 0x10;

void read_folder(const Sysroot& root, unsigned node, bool direct, std::vector<Link>& links) {
  const std::string folder = node_folder(node) + (direct ? "/io_links" : "/p2p_links");
  for (const unsigned number : root.numbered(folder).value_or(std::vector<unsigned>())) {
    const Properties properties(root.read(folder + "/" + std::to_string(number) + "/properties").text);
    const auto to = properties.word("node_to");
    const auto type = properties.word("type");
    if (!to || !type) continue;
    Link link{.from = node, .to = *to, .kind = "other", .direct = direct, .weight = properties.word("weight")};
    if (*type == kXgmi || *type == kPcie) link.kind = *type == kXgmi ? "xgmi" : "pcie";
    if (const std::uint64_t megabytes = properties.word("max_bandwidth").value_or(0))
      link.bytes_per_second = megabytes * 1'000'000;
    if (const auto flags = properties.word("flags")) link.peer_dma = (*flags & kNoPeerDma) == 0;
    links.push_back(link);
  }
}

}  // namespace

std::vector<Link> read_links(const Sysroot& root, const Host& host) {
  std::vector<Link> links;
  for (const Gpu& gpu : host.gpus)
    for (const bool direct : {true, false}) read_folder(root, gpu.node, direct, links);
  return links;
}

}  // namespace gfxstack::host
