#include "inputs/engine/runner.hpp"

#include <unistd.h>

#include "base/util/lists.hpp"
#include "base/util/text.hpp"
#include "base/util/value.hpp"
#include "inputs/engine/engine.hpp"

namespace gfxstack::engine {
namespace {

void read_podman(const util::Value& info, Runner& runner) {
  runner.is_rootless = info["host"]["security"]["rootless"].flag();
  runner.runtime = util::base_name(info["host"]["ociRuntime"]["name"].string());
  runner.store = info["store"]["graphRoot"].string();
}

void read_docker(const util::Value& info, Runner& runner) {
  // The client describes itself, and succeeds, when it has no daemon.
  if (const auto errors = info["ServerErrors"].strings(); !errors.empty()) runner.fault = util::one_line(errors[0]);
  runner.is_rootless = util::has(info["SecurityOptions"].strings(), "name=rootless");
  runner.is_desktop = info["OperatingSystem"].string() == "Docker Desktop";
  runner.knows_cdi = !info["CDISpecDirs"].array().empty();
  runner.store = info["DockerRootDir"].string();
}

}  // namespace

Runner Runner::probe(const std::string& name) {
  const bool is_podman = kind_of(name) == Kind::podman;
  Runner runner{.name = name,
                .is_installed = util::find_program(name).has_value(),
                .is_rootless = is_podman && geteuid() != 0,
                .knows_cdi = is_podman,
                .has_crun = util::find_program("crun").has_value()};
  if (!runner.is_installed || runner.is_apptainer()) return runner;
  const util::Completed answer = util::run({.argv = {name, "info", "--format", "{{json .}}"}});
  if (answer.status != 0) {
    runner.fault = complaint_of(answer);
    return runner;
  }
  try {
    const util::Value info = util::parse_json(answer.output);
    // The package podman-docker answers to both names.
    if (info["host"].is_object()) {
      runner.name = "podman";
      runner.knows_cdi = true;
    }
    (info["host"].is_object() ? read_podman : read_docker)(info, runner);
  } catch (const util::FormatError&) {
    return runner;  // a site's wrapper, which may well start containers
  }
  return runner;
}

std::optional<Runner> Runner::first_of(const std::vector<std::string>& names) {
  std::optional<Runner> broken;
  for (const std::string& name : names) {
    Runner runner = probe(name);
    if (runner.works()) return runner;
    if (runner.is_installed && !broken) broken = std::move(runner);
  }
  return broken;
}

}  // namespace gfxstack::engine
