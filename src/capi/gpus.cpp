#include <gfxstack/gpus.h>
#include <sys/stat.h>

#include <cerrno>
#include <deque>
#include <memory>

#include "base/util/text.hpp"
#include "inputs/host/host.hpp"
#include "inputs/host/memory.hpp"
#include "inputs/host/pick.hpp"

namespace {

namespace host = gfxstack::host;

template <class Number>
std::int64_t or_unknown(const std::optional<Number>& number) {
  return number ? static_cast<std::int64_t>(*number) : -1;
}

}  // namespace

// NOLINTNEXTLINE(readability-identifier-naming): the header names it
struct gfxstack_host {
  gfxstack_host(host::Sysroot sysroot, const host::Caller& caller)
      : root(std::move(sysroot)), model(read_host(root, caller)) {
    for (const host::Gpu& gpu : model.gpus) gpus.push_back(describe(gpu));
    for (const host::Gpu* gpu : model.visible())
      visible.push_back(&gpus[static_cast<std::size_t>(gpu - model.gpus.data())]);
    if (model.runtime_starts()) return;
    failure = keep(name_of(model.failures.front().cause));
    failure_message = keep(model.failures.front().message);
  }

  const char* keep(std::string_view text) {
    return text.empty() ? nullptr : texts.emplace_back(gfxstack::util::printable(text)).c_str();
  }

  gfxstack_gpu describe(const host::Gpu& gpu) {
    return {.node = gpu.node,
            .hip_index = or_unknown(gpu.hip_index),
            .render_minor = or_unknown(gpu.render_minor),
            .compute_units = or_unknown(gpu.compute_units),
            .numa_node = or_unknown(gpu.numa_node),
            .partition = or_unknown(gpu.partition),
            .total_bytes = or_unknown(gpu.total_bytes),
            .free_bytes = or_unknown(gpu.free_bytes),
            .carve_out_bytes = or_unknown(gpu.carve_out_bytes),
            .integrated = gpu.integrated ? 1 : 0,
            .unified_memory = gpu.unified_memory ? 1 : 0,
            .product = keep(gpu.product),
            .target = keep(gpu.target.processor),
            .effective_target_id = keep(gpu.effective_target.id()),
            .uuid = keep(gpu.uuid),
            .pci_address = keep(gpu.pci_address),
            .cpu_list = keep(gpu.cpu_list),
            .hidden = keep(name_of(gpu.hidden)),
            .hidden_message = keep(why_hidden(gpu))};
  }

  host::Sysroot root;
  host::Host model;
  std::deque<std::string> texts;  // a deque never moves them
  std::vector<gfxstack_gpu> gpus;
  std::vector<const gfxstack_gpu*> visible;
  const char* failure = nullptr;
  const char* failure_message = nullptr;
};

// No exception may reach C. Only allocation can throw one.

const char* gfxstack_version() { return PROJECT_VERSION; }

gfxstack_host* gfxstack_host_read(const char* sysroot, const char* const* environment) try {
  if (struct stat status{}; sysroot != nullptr && (stat(sysroot, &status) != 0 || !S_ISDIR(status.st_mode))) {
    errno = ENOTDIR;
    return nullptr;
  }
  host::Caller caller = host::Caller::this_process();
  if (environment != nullptr) caller.set_variables(environment);
  return std::make_unique<gfxstack_host>(host::Sysroot(sysroot != nullptr ? sysroot : ""), caller).release();
} catch (const std::exception&) {
  errno = ENOMEM;
  return nullptr;
}

void gfxstack_host_free(gfxstack_host* host) { std::default_delete<gfxstack_host>()(host); }

const char* gfxstack_host_failure(const gfxstack_host* host) { return host != nullptr ? host->failure : nullptr; }

const char* gfxstack_host_failure_message(const gfxstack_host* host) {
  return host != nullptr ? host->failure_message : nullptr;
}

size_t gfxstack_gpu_count(const gfxstack_host* host) { return host != nullptr ? host->gpus.size() : 0; }

const gfxstack_gpu* gfxstack_gpu_at(const gfxstack_host* host, size_t position) {
  return position < gfxstack_gpu_count(host) ? &host->gpus[position] : nullptr;
}

size_t gfxstack_visible_count(const gfxstack_host* host) { return host != nullptr ? host->visible.size() : 0; }

const gfxstack_gpu* gfxstack_visible_at(const gfxstack_host* host, size_t hip_index) {
  return hip_index < gfxstack_visible_count(host) ? host->visible[hip_index] : nullptr;
}

int64_t gfxstack_free_bytes_now(const gfxstack_host* host, const gfxstack_gpu* gpu) try {
  for (std::size_t i = 0; i < gfxstack_gpu_count(host); ++i)
    if (&host->gpus[i] == gpu) return or_unknown(read_free_bytes(host->root, host->model.gpus[i]));
  return -1;
} catch (const std::exception&) {
  return -1;
}

size_t gfxstack_pick(const gfxstack_host* host, size_t count, uint64_t min_free_bytes, char* mask,
                     size_t mask_size) try {
  if (mask_size > 0) *mask = '\0';
  if (host == nullptr) return 0;
  const std::string value = hip_mask_for(host->model, pick(host->model, count, min_free_bytes));
  if (mask_size > 0) mask[value.copy(mask, mask_size - 1)] = '\0';
  return value.size();
} catch (const std::exception&) {
  return 0;
}
