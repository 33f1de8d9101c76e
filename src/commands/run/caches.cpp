#include "commands/run/caches.hpp"

#include <unistd.h>

#include "base/codec/digest.hpp"
#include "base/util/file.hpp"
#include "base/util/text.hpp"

namespace gfxstack::run {
namespace {

namespace fs = std::filesystem;

constexpr const char* kKernels = "/var/cache/gfxstack-kernels";

bool add_bind(const util::Path& source, const std::string& destination, Order& order) {
  // Engines split a bind at colons, and refuse two for one place.
  if (util::contains(source.string() + destination, ":") || !destination.starts_with('/')) return false;
  for (const catalogue::Bind& bind : order.binds)
    if ((destination + "/").starts_with(bind.destination + "/")) return false;
  order.binds.push_back({source, source.string() + ":" + destination, destination});
  return true;
}

std::string user_of(const doctor::Situation& situation, const Order& order) {
  return order.user.empty() && situation.image ? situation.image->user : order.user;
}

}  // namespace

void add_model_cache(const doctor::Situation& situation, Order& order, const Notify& notify) {
  const std::string user = user_of(situation, order);
  const bool can_write =
      situation.runner->is_apptainer() || is_root(user) ||
      (!situation.runner->is_rootless && user.substr(0, user.find(':')) == std::to_string(geteuid()));
  const std::optional<std::string> home = util::environment_variable("HF_HOME");
  const util::Path folder = home ? util::Path(*home) : util::cache_folder("huggingface");
  if (std::error_code ignored; !fs::is_directory(folder, ignored))
    return notify("there is no Hugging Face cache at " + folder.string() + " to share");
  if (!can_write)
    return notify("the Hugging Face cache is not shared, because the user " + user + " could not write there");
  const bool is_set = situation.image && situation.image->variables.contains("HF_HOME");
  const std::string inside = order.variables.contains("HF_HOME") ? order.variables.at("HF_HOME")
                             : is_set                            ? situation.image->variables.at("HF_HOME")
                                                                 : "/var/cache/huggingface";
  if (!add_bind(fs::absolute(folder), inside, order))
    return notify("the Hugging Face cache is not shared, because it cannot be mounted at " + inside);
  if (!is_set) order.variables["HF_HOME"] = inside;
}

void add_kernel_cache(const doctor::Situation& situation, Order& order) try {
  if (order.image_id.empty()) return;
  const util::Path parent = fs::absolute(util::cache_folder("gfxstack") / "kernels");
  const std::string key = codec::digest_of(order.image_id + " " + user_of(situation, order));
  const util::Path folder = parent / codec::digest_hex(key).substr(0, 32);
  util::make_folders(folder);
  // The container's user may be anyone, and the parent keeps the host's other users out.
  std::error_code error;
  fs::permissions(parent, fs::perms::owner_all, error);
  if (!error) fs::permissions(folder, fs::perms::all, error);
  if (error || !add_bind(folder, kKernels, order)) return;
  for (const std::string& name : situation.settings.kernel_caches)
    if (!situation.image || !situation.image->variables.contains(name))
      order.variables.emplace(name, std::string(kKernels) + "/" + util::lower(name.substr(0, name.find('_'))));
} catch (const util::Error&) {
  return;  // compute nodes often have no home, or one that they cannot write
}

}  // namespace gfxstack::run
