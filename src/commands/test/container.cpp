#include "commands/test/container.hpp"

#include <fmt/core.h>
#include <unistd.h>
#include <random>
#include "base/util/error.hpp"
#include "base/util/interrupt.hpp"
#include "base/util/lists.hpp"
#include "base/util/process.hpp"
#include "base/util/text.hpp"
#include "inputs/engine/engine.hpp"

namespace gfxstack::test {
namespace {

using engine::Kind;

// The ledger lies there, and programs pass tensors through it.
constexpr const char* kSharedMemory = "--shm-size=1g";

void add_binds(const Place& place, const char* option, Words& argv) {
  for (const catalogue::Bind& bind : place.binds) util::append(argv, {option, bind.with_destination()});
}

// A container that is removed when this object goes, even after an interrupt.
class Container {
 public:
  Container(const Place& place, const util::Path& kit, const util::Path& scratch)
      : place_(place), kit_(kit), scratch_(scratch), inside_(place.path_of(kit)) {
    std::random_device random;
    name_ = fmt::format("gfxstack-test-{:08x}{:08x}", random(), random());
  }

  ~Container() {
    if (!removal_.empty()) util::run_to_clean_up({.argv = removal_});
  }

  Container(const Container&) = delete;
  Container& operator=(const Container&) = delete;

  // Prepares it, and returns the command that runs it.
  Words command() {
    if (place_.engine.empty()) return {inside_ + "/supervisor", inside_};
    const Kind kind = engine::kind_of(place_.engine);
    if (kind == Kind::podman) return for_podman();
    if (kind == Kind::docker) return for_docker();
    return kind == Kind::buildah ? for_buildah() : for_apptainer();
  }

  void has_removed_itself() {
    if (!place_.engine.empty() && engine::kind_of(place_.engine) != Kind::buildah) removal_.clear();
  }

 private:
  Words common_options(const char* verb) const {
    Words argv{place_.engine,
               verb,
               "--rm",
               "--name",
               name_,
               "--pull=never",
               "--log-driver=none",
               "--no-healthcheck",
               kSharedMemory,
               "--security-opt=no-new-privileges",
               place_.has_network ? "--network=host" : "--network=none",
               "--entrypoint",
               inside_ + "/supervisor"};
    add_binds(place_, "--volume", argv);
    return argv;
  }

  // The option z lets SELinux share the kit, which is ours to label.
  std::string kit_volume() const { return "--volume=" + kit_.string() + ":" + inside_ + ":ro,z"; }

  Words for_podman() {
    removal_ = {place_.engine, "rm", "--force", "--ignore", "--volumes", name_};
    Words argv = common_options("run");
    util::append(argv, {"--http-proxy=false", "--stop-timeout=0", kit_volume()});
    util::append(argv, engine::own_limit_options());
    // With the option O, what the container writes to a folder is thrown away.
    if (place_.is_folder) argv.emplace_back("--rootfs");
    util::append(argv, {place_.image + (place_.is_folder ? ":O" : ""), inside_});
    return argv;
  }

  // The kit is copied in, because the daemon may be on another machine, as it is in many CI systems.
  Words for_docker() {
    removal_ = {place_.engine, "rm", "--force", "--volumes", name_};
    Words argv = common_options("create");
    // Docker would add the proxies of the user's configuration, with their credentials.
    for (const std::string name : {"HTTP_PROXY", "HTTPS_PROXY", "FTP_PROXY", "ALL_PROXY"})
      util::append(argv, {"--env=" + name + "=", "--env=" + util::lower(name) + "="});
    util::append(argv, {place_.image, inside_});
    engine::run_or_throw({.argv = argv}, "make a container");
    engine::run_or_throw({.argv = {place_.engine, "cp", kit_, name_ + ":" + inside_}}, "copy into a container");
    return {place_.engine, "start", "--attach", name_};
  }

  Words for_buildah() {
    removal_ = {place_.engine, "rm", name_};
    Words from{place_.engine, "from", "--pull-never", "--http-proxy=false", kSharedMemory, "--name", name_};
    util::append(from, engine::own_limit_options());
    from.push_back(place_.image);
    engine::run_or_throw({.argv = from}, "make a container");
    Words argv{place_.engine, "run", "--terminal=false", kit_volume()};
    argv.emplace_back(place_.is_chroot ? "--isolation=chroot"
                      : geteuid() == 0 ? "--isolation=oci"
                                       : "--isolation=rootless");
    if (!place_.is_chroot) argv.emplace_back(place_.has_network ? "--network=host" : "--network=none");
    add_binds(place_, "--volume", argv);
    util::append(argv, {name_, "--", inside_ + "/supervisor", inside_});
    return argv;
  }

  Words for_apptainer() const {
    // Apptainer takes folders and variables for the container from these, whatever its options say.
    const Words kLeaky{"APPTAINER_BIND*",  "SINGULARITY_BIND*", "*_MOUNT",
                       "APPTAINERENV_*",   "SINGULARITYENV_*",  "APPTAINER_ENV*",
                       "SINGULARITY_ENV*", "APPTAINER_HOME",    "SINGULARITY_HOME",
                       "*_ROCM",           "*_PROXY",           "*_proxy"};
    Words argv{"env"};
    for (char** entry = environ; *entry != nullptr; ++entry)
      if (const std::string name(*entry, std::string_view(*entry).find('=')); util::matches_any(kLeaky, name))
        util::append(argv, {"-u", name});
    util::append(argv, {place_.engine, "exec", "--containall", "--no-mount", "cwd,hostfs,bind-paths", "--workdir",
                        scratch_, "--pwd", place_.workdir.empty() ? "/" : place_.workdir, "--bind",
                        kit_.string() + ":" + inside_ + ":ro"});
    if (!place_.has_network) util::append(argv, {"--net", "--network", "none"});
    add_binds(place_, "--bind", argv);
    util::append(argv, {place_.image, inside_ + "/supervisor", inside_});
    return argv;
  }

  const Place& place_;
  util::Path kit_;
  util::Path scratch_;
  std::string inside_;
  std::string name_;
  Words removal_;
  util::InterruptGuard guard_;
};

}  // namespace

bool run_supervisor(const Place& place, const util::Path& kit, const util::Path& scratch, std::chrono::seconds limit,
                    const std::function<void(std::string_view)>& on_line) try {
  constexpr std::size_t kLongestLine = 32'768;
  Container container(place, kit, scratch);
  util::Invocation invocation{.argv = container.command(), .merge_errors = true};
  invocation.deadline = std::chrono::steady_clock::now() + limit;
  invocation.longest_line = kLongestLine;
  if (util::run_by_line(invocation, on_line) == 0) container.has_removed_itself();
  return true;
} catch (const util::TimedOut&) {
  return false;
}

}  // namespace gfxstack::test
