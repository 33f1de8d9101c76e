#pragma once

// `run` starts from doctor's Subject, and choice.hpp narrows that to the GPUs that the image serves. This file then
// plans what the container gets, for any engine: devices, groups, mounts and variables. command_line.hpp turns the plan
// into one engine's command, and manifests.hpp writes a request for Compose or Kubernetes.

#include <optional>
#include <set>
#include <string>
#include <vector>

#include "commands/run/choice.hpp"
#include "commands/run/ports.hpp"

namespace gfxstack::run {

using Words = std::vector<std::string>;

// What the user asked for besides the GPUs.
struct RunRequest {
  std::string image;
  std::string image_id;  // empty if it is not known
  Words command;
  doctor::Variables variables;
  Words forwarded;  // by name
  std::vector<catalogue::Bind> binds;
  std::vector<Port> ports;
  std::string user;
  std::string workdir;
  std::optional<catalogue::Site> site;
  bool shares_huggingface = false;  // it gets the user's Hugging Face cache and token
  bool is_private = false;  // it gets no kernel cache, and under Apptainer neither the user's home nor variables
  bool binds_cpus = false;
  bool has_terminal = false;
  Words engine_arguments;
};

struct Plan {
  RunRequest run_request;  // with all the variables and binds that it gets
  Words devices;
  Words cdi_devices;  // in place of the GPUs' device files
  std::set<unsigned> groups;
  Words secrets;           // those of the variables whose values must stay off command lines
  Words unset;             // of this process's, for an engine that hands them all on
  bool hides_gpus = true;  // if not, the host's /dev is shared and a mask chooses
  bool has_rdma = false;
  bool is_slurm_task = false;
  std::optional<std::uint64_t> shared_memory_bytes;
  std::optional<std::uint64_t> locked_bytes;
  bool withholds_proxy = false;  // Podman would pass on a proxy's address, with the login in it
  bool disables_labels = false;  // of SELinux
  std::string cpus;
};

// Of a container's USER[:GROUP].
bool is_root(const std::string& user);

// Plans the run for the subject's visible GPUs and its engine. It also makes the folder for kernel caches.
Plan make_plan(RunRequest run_request, const doctor::Subject& subject, const Notify& notify);

// Adds what does not depend on the host: the site's variables, and the names of the tokens that are shared.
// Returns the secrets' names.
Words add_portable_variables(RunRequest& run_request, const catalogue::LaunchSettings& settings,
                             const host::Caller& caller);

}  // namespace gfxstack::run
