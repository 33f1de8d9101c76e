#include "commands/lock/conda.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "base/util/lists.hpp"
#include "base/util/names.hpp"
#include "base/util/output_file.hpp"
#include "base/util/text.hpp"
#include "domain/python/requirement.hpp"

namespace gfxstack::lock {
namespace {

using util::Value;

struct Solution {
  Value packages;  // null if there is none
  std::string problem;
};

Solution solve(const std::vector<std::string>& channels, const std::vector<std::string>& wanted,
               const std::vector<std::string>& pins, const std::string& glibc, const Access& access) {
  const util::ScratchFolder scratch;
  std::vector<std::string> argv{find_micromamba(),
                                "create",
                                "--dry-run",
                                "--json",
                                "--yes",
                                "--platform=linux-64",
                                "--override-channels",
                                "--strict-channel-priority",
                                "--prefix",
                                scratch.path() / "environment"};
  for (const std::string& channel : channels) util::append(argv, {"--channel", channel});
  util::append(argv, wanted);
  util::append(argv, pins);
  // Left to itself it would take this machine's, and see its NVIDIA driver.
  const util::Completed completed =
      access.run(argv, {{"CONDA_OVERRIDE_GLIBC", glibc.empty() ? "2.28" : glibc}, {"CONDA_OVERRIDE_CUDA", ""}});
  Value answer;
  try {
    answer = util::parse_json(completed.output);
  } catch (const util::FormatError&) {
    return {.problem = completed.errors};
  }
  if (completed.status == 0 && !answer["actions"]["LINK"].is_null()) return {.packages = answer["actions"]["LINK"]};
  std::vector<std::string> problems = answer["solver_problems"].strings();
  for (const Value& entry : answer["log_history"].array())
    if (problems.empty() && entry["level"].is_string() &&
        util::has(std::vector{"error", "critical"}, entry["level"].string()))
      problems.push_back(entry["message"].string());
  return {.problem = problems.empty() ? completed.errors : util::join(problems, "\n")};
}

// As the spec names it, so that the lock holds no mirror's address.
std::string channel_of(const Value& package, const std::vector<std::string>& channels) {
  const std::string folder(util::parent_path(util::parent_path(package["url"].string())));
  for (const std::string& channel : channels)
    if (folder == channel || folder.ends_with("/" + channel) || package["channel"].string() == channel) return channel;
  throw util::Error("the conda package " + package["name"].string() + " comes from none of conda.channels");
}

// Python brings pip, and pip these. Left in, their versions would bind the wheels: torch caps setuptools.
bool is_only_pips(const std::string& name, const Value& packages, const spec::Conda& asked) {
  if (name != "setuptools" && name != "wheel") return false;
  const auto names_it = [&](const std::string& line) { return python::Requirement::parse(line).name == name; };
  return std::ranges::none_of(asked.packages, names_it) &&
         std::ranges::none_of(packages.array(), [&](const Value& other) {
           return other["name"].string() != "pip" && std::ranges::any_of(other["depends"].strings(), names_it);
         });
}

bool is_python_package(const Value& package) {
  const std::vector<std::string> depends = package["depends"].strings();
  return std::ranges::any_of(depends,
                             [](const std::string& each) { return each == "python" || each.starts_with("python "); });
}

}  // namespace

util::Path find_micromamba() {
  if (const std::optional<util::Path> program = util::find_program("micromamba"))
    return std::filesystem::canonical(*program);
  throw util::Error("a conda environment needs micromamba, which is not installed",
                    "put its static build on the PATH, or use a Python that the base's distribution has");
}

CondaEnvironment resolve_conda(const spec::Conda& asked, const spec::Choice& choice,
                               const std::vector<spec::LockedCondaPackage>& earlier, const Access& access) {
  const std::vector<std::string> channels =
      asked.channels.empty() ? std::vector<std::string>{kDefaultChannel} : asked.channels;
  std::vector<std::string> wanted{"python=" + choice.python->version};
  util::append(wanted, asked.packages);
  Solution solution = solve(channels, wanted, {}, choice.glibc, access);
  if (solution.packages.is_null())
    throw util::Error("micromamba could not resolve the conda packages", solution.problem);

  std::vector<std::string> pins;
  for (const Value& package : solution.packages.array()) {
    const spec::LockedCondaPackage* before = util::find_named(earlier, package["name"].string());
    if (before == nullptr) continue;
    const std::string file = util::replace_all(util::replace_all(before->file, ".tar.bz2", ""), ".conda", "");
    pins.push_back(fmt::format("{}={}={}", before->name, before->version, file.substr(file.rfind('-') + 1)));
  }
  if (!pins.empty())
    if (Solution kept = solve(channels, wanted, pins, choice.glibc, access); !kept.packages.is_null())
      solution = std::move(kept);

  CondaEnvironment environment;
  for (const Value& package : solution.packages.array()) {
    const std::string& name = package["name"].string();
    if (util::matches_any(asked.exclude, name) || is_only_pips(name, solution.packages, asked)) continue;
    environment.packages.push_back({name, package["version"].string(), channel_of(package, channels),
                                    package["subdir"].string() + "/" + package["fn"].string(),
                                    package["sha256"].string()});
    if (is_python_package(package) && package["version"].string().find_first_not_of("0123456789.") == std::string::npos)
      environment.python_packages.push_back({util::normal_name(name), package["version"].string()});
  }
  return environment;
}

}  // namespace gfxstack::lock
