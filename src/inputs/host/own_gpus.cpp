#include "inputs/host/own_gpus.hpp"

#include "base/util/error.hpp"
#include "base/util/lists.hpp"
#include "base/util/text.hpp"
#include "inputs/host/faults.hpp"

namespace gfxstack::host {

std::vector<const Gpu*> lesser_gpus(const std::vector<const Gpu*>& gpus) {
  const auto rank = [](const Gpu* gpu) { return gpu->pre_vega ? 0 : gpu->integrated ? 1 : 2; };
  int best = 0;
  for (const Gpu* gpu : gpus) best = std::max(best, rank(gpu));
  std::vector<const Gpu*> lesser = gpus;
  std::erase_if(lesser, [&](const Gpu* gpu) { return rank(gpu) == best; });
  return lesser;
}

OwnGpus own_gpus(const Host& host) {
  std::vector<const Gpu*> gpus = host.visible();
  // Building for a GPU needs no permission to open it.
  if (gpus.empty())
    for (const Gpu& gpu : host.gpus) gpus.push_back(&gpu);
  std::erase_if(gpus, [](const Gpu* gpu) { return gpu->target.processor.empty(); });
  if (gpus.empty())
    throw util::Error(std::string("the GPU name 'host' stands for this machine's AMD GPUs, and ") +
                          (host.wsl ? "WSL does not list them" : "it shows none"),
                      "name the GPUs, as in gfx942 or \"RX 7900 XTX\"; `gfxstack doctor` says why none is found");
  const std::vector<const Gpu*> lesser = lesser_gpus(gpus);
  OwnGpus own;
  for (const Gpu* gpu : gpus)
    if (!util::has(lesser, gpu)) util::add_once(own.processors, gpu->target.processor);
  own.remark = "host is " + util::join_words(own.processors, "and");
  for (const Gpu* gpu : lesser)
    own.remark +=
        std::string("; the ") + (gpu->integrated ? "integrated " : "older ") + describe({gpu}) + " is left out";
  return own;
}

}  // namespace gfxstack::host
