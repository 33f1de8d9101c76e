#include "commands/run/caches.hpp"

#include <unistd.h>

#include "base/codec/digest.hpp"
#include "base/util/file.hpp"
#include "base/util/text.hpp"
#include "domain/catalogue/warm_caches.hpp"

namespace gfxstack::run {
namespace {

namespace fs = std::filesystem;

constexpr const char* kKernels = "/var/cache/gfxstack-kernels";

bool add_bind(const util::Path& source, const std::string& destination, RunRequest& run_request) {
  // Engines split a bind at colons, and refuse two for one place.
  if (util::contains(source.string() + destination, ":") || !destination.starts_with('/')) return false;
  for (const catalogue::Bind& bind : run_request.binds)
    if ((destination + "/").starts_with(bind.destination + "/")) return false;
  run_request.binds.push_back({source, source.string() + ":" + destination, destination});
  return true;
}

std::string user_of(const doctor::Subject& subject, const RunRequest& run_request) {
  return run_request.user.empty() && subject.image ? subject.image->user : run_request.user;
}

}  // namespace

void add_model_cache(const doctor::Subject& subject, RunRequest& run_request, const Notify& notify) {
  const std::string user = user_of(subject, run_request);
  const bool can_write = subject.runner->is_apptainer() || is_root(user) ||
                         (!subject.runner->is_rootless && user.substr(0, user.find(':')) == std::to_string(geteuid()));
  const std::optional<std::string> home = util::environment_variable("HF_HOME");
  const util::Path folder = home ? util::Path(*home) : util::cache_folder("huggingface");
  if (std::error_code ignored; !fs::is_directory(folder, ignored))
    return notify("there is no Hugging Face cache at " + folder.string() + " to share");
  if (!can_write)
    return notify("the Hugging Face cache is not shared, because the user " + user + " could not write there");
  const bool is_set = subject.image && subject.image->variables.contains("HF_HOME");
  const std::string inside = run_request.variables.contains("HF_HOME") ? run_request.variables.at("HF_HOME")
                             : is_set                                  ? subject.image->variables.at("HF_HOME")
                                                                       : "/var/cache/huggingface";
  if (!add_bind(fs::absolute(folder), inside, run_request))
    return notify("the Hugging Face cache is not shared, because it cannot be mounted at " + inside);
  if (!is_set) run_request.variables["HF_HOME"] = inside;
}

void add_kernel_cache(const doctor::Subject& subject, RunRequest& run_request) try {
  if (run_request.image_id.empty()) return;
  const util::Path parent = fs::absolute(util::cache_folder("gfxstack") / "kernels");
  const std::string key = codec::digest_of(run_request.image_id + " " + user_of(subject, run_request));
  const util::Path folder = parent / codec::digest_hex(key).substr(0, 32);
  util::make_folders(folder);
  // The container's user may be anyone, and the parent keeps the host's other users out.
  std::error_code error;
  fs::permissions(parent, fs::perms::owner_all, error);
  if (!error) fs::permissions(folder, fs::perms::all, error);
  if (error || !add_bind(folder, kKernels, run_request)) return;
  for (const std::string& name : subject.settings.kernel_caches) {
    const bool is_set = subject.image && subject.image->variables.contains(name);
    // Apptainer's image is read-only, so nothing could be added to the kernels that its build compiled.
    if (!is_set ||
        (subject.runner->is_apptainer() && subject.image->variables.at(name).starts_with(catalogue::kWarmFolder)))
      run_request.variables.emplace(name, std::string(kKernels) + "/" + util::lower(name.substr(0, name.find('_'))));
  }
} catch (const util::Error&) {
  return;  // compute nodes often have no home, or one that they cannot write
}

}  // namespace gfxstack::run
