#include "commands/run/command_line.hpp"

#include <fmt/core.h>

#include "base/util/cursor.hpp"
#include "base/util/file.hpp"
#include "base/util/lists.hpp"
#include "base/util/text.hpp"

namespace gfxstack::run {
namespace {

void add(Words& argv, const char* flag, std::string value) { argv.insert(argv.end(), {flag, std::move(value)}); }

void add_access(const Plan& plan, const engine::Runner& runner, Words& argv) {
  for (const Words* devices : {&plan.cdi_devices, &plan.devices})
    for (const std::string& device : *devices) add(argv, "--device", device);
  // Under a rootless engine, a number would name a group of the container's namespace.
  if (runner.is_rootless && runner.kind() == engine::Kind::podman) add(argv, "--group-add", "keep-groups");
  if (!runner.is_rootless)
    for (const unsigned group : plan.groups) add(argv, "--group-add", std::to_string(group));
  if (plan.disables_labels) add(argv, "--security-opt", "label=disable");
  if (plan.has_rdma) add(argv, "--cap-add", "IPC_LOCK");
}

// On the host's network every port is reachable as it is, and no other mapping can be had.
void require_plain_ports(const RunRequest& run_request, const std::string& reason) {
  for (const Port& port : run_request.ports)
    if (port.outside != port.inside || !port.address.empty())
      throw util::Error(fmt::format("cannot publish {}, because {} uses the host's network", port.text(), reason),
                        "have the server itself listen on that address and port");
}

void add_resources(const Plan& plan, const engine::Runner& runner, Words& argv) {
  // Podman refuses its own size together with the host's memory.
  const auto is_given = [&](const char* flag) {
    return std::ranges::any_of(plan.run_request.engine_arguments,
                               [&](const std::string& word) { return word.starts_with(flag); });
  };
  if (!is_given("--ipc") && !is_given("--shm-size")) {
    if (plan.shared_memory_bytes)
      add(argv, "--shm-size", fmt::format("{}m", *plan.shared_memory_bytes / util::kMiB));
    else
      argv.emplace_back("--ipc=host");
  }
  if (plan.is_slurm_task && !is_given("--net")) {
    argv.emplace_back("--network=host");
    require_plain_ports(plan.run_request, "a Slurm job");
  } else {
    for (const Port& port : plan.run_request.ports) add(argv, "-p", port.text());
  }
  if (plan.locked_bytes)
    add(argv, "--ulimit",
        plan.locked_bytes == host::kUnlimited ? "memlock=-1:-1" : fmt::format("memlock={0}:{0}", *plan.locked_bytes));
  if (!plan.cpus.empty() && !runner.is_rootless) add(argv, "--cpuset-cpus", plan.cpus);
}

CommandLine for_docker(const Plan& plan, const engine::Runner& runner) {
  const RunRequest& run_request = plan.run_request;
  CommandLine line{.argv = {runner.name}};
  Words& argv = line.argv;
  if (runner.kind() == engine::Kind::podman && runner.is_rootless && runner.has_crun && runner.runtime == "runc" &&
      !plan.groups.empty())
    add(argv, "--runtime", "crun");
  util::append(argv, {"run", "--rm", run_request.has_terminal ? "-it" : "-i"});
  add_access(plan, runner, argv);
  add_resources(plan, runner, argv);
  for (const catalogue::Bind& bind : run_request.binds) add(argv, "-v", bind.with_destination());
  for (const auto& [name, value] : run_request.variables) {
    const bool is_secret = util::has(plan.secrets, name);
    if (is_secret) line.secrets[name] = value;
    add(argv, "-e", is_secret ? name : name + "=" + value);
  }
  for (const std::string& name : run_request.forwarded) add(argv, "-e", name);
  if (plan.withholds_proxy) argv.emplace_back("--http-proxy=false");
  if (!run_request.user.empty()) add(argv, "--user", run_request.user);
  if (!run_request.workdir.empty()) add(argv, "--workdir", run_request.workdir);
  return line;
}

// --contain, the only way to a /dev of its own, also takes away the folders that users count on.
Words binds_of_contained(const Plan& plan) {
  if (!plan.hides_gpus) return {"/dev"};
  Words binds = plan.devices;
  binds.emplace_back("/dev/shm");
  if (plan.run_request.is_private) return binds;
  std::error_code ignored;
  for (const std::string& folder : {std::string("/tmp"), util::environment_variable("HOME").value_or(""),
                                    std::filesystem::current_path(ignored).string()})
    if (folder.size() > 1 && folder.find_first_of(",:") == std::string::npos &&
        std::filesystem::is_directory(folder, ignored))
      util::add_once(binds, folder);
  return binds;
}

CommandLine for_apptainer(const Plan& plan, const engine::Runner& runner) {
  const RunRequest& run_request = plan.run_request;
  if (!run_request.user.empty())
    throw util::Error(runner.name + " runs a container as the user who starts it", "leave out --user");
  require_plain_ports(run_request, runner.name);
  // `run` goes through the entry point, and is for no command, or for that entry point's options.
  const bool is_exec = !run_request.command.empty() && !run_request.command[0].starts_with('-');
  CommandLine line{.argv = {runner.name, is_exec ? "exec" : "run"}};
  Words& argv = line.argv;
  bool must_not_expand = !is_exec && !run_request.command.empty();
  // --no-home alone would still mount the current folder, which is often the home, and /tmp.
  const bool is_contained = plan.hides_gpus || run_request.is_private;
  Words binds = is_contained ? binds_of_contained(plan) : Words();
  std::error_code ignored;
  const std::string here = std::filesystem::current_path(ignored);
  if (!run_request.workdir.empty() || util::has(binds, here))
    add(argv, "--pwd", run_request.workdir.empty() ? here : run_request.workdir);
  if (is_contained) argv.emplace_back("--contain");
  if (run_request.is_private) util::append(argv, {"--cleanenv", "--no-home", "--no-mount", "cwd,hostfs"});
  for (const catalogue::Bind& bind : run_request.binds) util::add_once(binds, bind.text);
  for (const std::string& bind : binds) add(argv, "--bind", bind);

  // Only these win over the image's own variables, and --env splits values at commas and quotes.
  const std::string prefix = runner.kind() == engine::Kind::apptainer ? "APPTAINERENV_" : "SINGULARITYENV_";
  const auto expands = [](const std::string& value) { return value.find_first_of("$`\\\"") != std::string::npos; };
  for (const auto& [name, value] : run_request.variables) {
    must_not_expand = must_not_expand || expands(value);
    if (util::has(plan.secrets, name))
      line.secrets[prefix + name] = value;
    else if (value.find_first_of("=\"\n") != std::string::npos)
      line.environment[prefix + name] = value;
    else
      add(argv, "--env", name + "=" + value);
  }
  if (must_not_expand) argv.emplace_back("--no-eval");
  return line;
}

}  // namespace

std::string CommandLine::text() const {
  Words words;
  words.reserve(environment.size() + argv.size());
  for (const auto& [name, value] : environment) words.push_back(name + "=" + util::shell_quote(value));
  for (const std::string& word : argv) words.push_back(util::shell_quote(word));
  return util::join(words, " ");
}

CommandLine command_line(const Plan& plan, const engine::Runner& runner) {
  CommandLine line = runner.is_apptainer() ? for_apptainer(plan, runner) : for_docker(plan, runner);
  util::append(line.argv, plan.run_request.engine_arguments);
  line.argv.push_back(plan.run_request.image);
  util::append(line.argv, plan.run_request.command);
  // Without a cgroup of its own, a container has the CPUs of whoever starts it.
  if (!plan.cpus.empty() && (runner.is_apptainer() || runner.is_rootless))
    line.argv.insert(line.argv.begin(), {"taskset", "--cpu-list", plan.cpus});
  for (const std::string& name : plan.unset) line.argv.insert(line.argv.begin(), {"env", "-u", name});
  return line;
}

}  // namespace gfxstack::run
