#include "commands/render/python_stages.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "base/util/lists.hpp"
#include "base/util/names.hpp"
#include "base/util/text.hpp"
#include "commands/lock/conda.hpp"
#include "commands/lock/torch_choice.hpp"
#include "commands/render/rocm_packages.hpp"
#include "domain/catalogue/python_stacks.hpp"
#include "domain/python/requirement.hpp"
#include "domain/python/torch_family.hpp"

namespace gfxstack::render {
namespace {

using python::Requirement;
using spec::Interpreter;
using spec::LockedPackage;
using From = LockedPackage::From;
using Packages = std::vector<LockedPackage>;

Packages those_from(const Packages& packages, std::initializer_list<From> origins) {
  Packages chosen = packages;
  std::erase_if(chosen, [&](const LockedPackage& package) { return !util::has(origins, package.from); });
  return chosen;
}

bool takes_torch_from_index(const PlanWriter& writer) {
  const spec::PythonChoice& python = *writer.choice.python;
  return python.torch_from == spec::TorchSource::index && !python.torch_index.empty() &&
         (lock::brings_torch(writer.spec, writer.data) || writer.choice.rocm_from == spec::RocmSource::amd_wheels);
}

// Without a lock, what is known to come, at a version past every limit.
Packages expected_packages(const PlanWriter& writer) {
  Packages packages = writer.pins.packages;
  for (const spec::LockedComponent& pin : writer.pins.components)
    packages.push_back({.name = pin.wheel, .version = pin.version});
  if (writer.is_locked) return packages;
  Words names = takes_torch_from_index(writer) ? Words{"torch", "triton"} : Words();
  for (const std::string& line : writer.spec.python->packages) names.push_back(Requirement::parse(line).name);
  for (const spec::Component& component : writer.spec.components)
    names.push_back(util::normal_name(component.wheel_name()));
  for (const std::string& name : names) packages.push_back({.name = name, .version = "999"});
  return packages;
}

Copy copy_wheel(PlanWriter& writer, const util::Path& wheel) {
  const std::string name = wheel.filename();
  return {writer.add_source("python.packages", wheel, "wheels/" + name), "/wheels/" + name};
}

std::string requirement_of(const LockedPackage& package) {
  const std::string folder = package.subdirectory.empty() ? "" : "#subdirectory=" + package.subdirectory;
  if (package.from == From::git)
    return fmt::format("{} @ git+{}@{}{}", package.name, package.place, package.commit, folder);
  std::string line = package.name + "==" + package.version;
  if (package.from == From::url)
    line = package.name + " @ " + package.place.substr(0, package.place.find('#')) + folder;
  if (package.from == From::file) line = "/wheels/" + std::string(util::base_name(package.place));
  for (const std::string& hash : package.sha256) line += " --hash=sha256:" + hash;
  return line;
}

// pip ignores plain HTTP unless it is told of the host.
Command pip_index_option(const char* option, const std::string& url) {
  Command words{option, url};
  words.front().starts_line = true;
  if (url.starts_with("http://")) util::append(words, {"--trusted-host", spec::origin_of(url).substr(7)});
  return words;
}

// The hashes decide between indexes that have the same version.
Command pip_index_options(const PlanWriter& writer, const Packages& packages) {
  const Packages family = those_from(packages, {From::torch_index});
  if (family.empty()) return general_index_options(writer);
  const std::string& url = writer.choice.python->torch_index;
  const Command listing = pip_index_option("--find-links", url + "/");
  // Only a build from source needs another index beside torch's.
  if (family.size() == packages.size() && std::ranges::none_of(family, &LockedPackage::is_source))
    return pip_index_option("--index-url", url) + listing;
  return general_index_options(writer) + pip_index_option("--extra-index-url", url) + listing;
}

void add_tools_stage(PlanWriter& writer) {
  writer.add_stage("python-tools", "runtime", "setting up the Python installer",
                   python_installer(writer) + writer.manager.install_missing({}, true) +
                       Scripts{{"with-network", "keep-changes", "keep-python-changes", "pip-run"}});
}

// Returns a regular expression for grep that matches the names, in which a star stands for any text.
std::string any_of_names(const Words& names) {
  return util::replace_all(util::replace_all(util::join(names, "|"), "*", "[^=]*"), "-", "[-_]");
}

void add_unpinned_stage(PlanWriter& writer) {
  const spec::Python& asked = *writer.spec.python;
  const spec::PythonChoice& python = *writer.choice.python;
  if (asked.hashes.are_required || !asked.hashes.sha256_by_name.empty())
    throw util::Error("the requirements have hashes, which an unpinned Containerfile would not check",
                      "run `gfxstack lock` first");
  for (const spec::Component& component : writer.spec.components)
    if (!component.known.requirements_file.empty())
      throw util::Error("what " + component.name + " requires is written in its source, which only `lock` reads",
                        "run `gfxstack lock` first");
  const catalogue::PythonStacks stacks(writer.data);
  const python::TorchFamily torch_family(writer.data);
  Words requirements = asked.packages;
  Instructions steps = writer.manager.install_missing({"git"}) + Scripts{{"install-unpinned"}};
  for (const util::Path& wheel : asked.wheels) {
    steps += copy_wheel(writer, wheel);
    requirements.push_back("/wheels/" + wheel.filename().string());
  }
  Words devices;
  const std::vector<catalogue::TorchIndex> indexes = catalogue::torch_indexes(writer.data);
  if (const auto* index = util::find_named(indexes, python.torch_row);
      index != nullptr && index->layout == "multi-arch")
    for (const gpu::Gpu& gpu : writer.spec.gpus) util::add_once(devices, "device-" + gpu.target.processor);
  const std::string extras = devices.empty() ? "" : "[" + util::join(devices, ",") + "]";
  Words family{"torch" + extras + python.torch_range};
  for (const std::string& line : asked.packages) {
    const std::string name = Requirement::parse(line).name;
    if (!torch_family.needs_rocm_index(name) || name == "triton") continue;
    family.push_back(line);
    if (!devices.empty() && util::has(stacks.with_device_extras, name)) family.push_back(name + extras);
  }
  const bool uses_index = takes_torch_from_index(writer);
  if (uses_index)
    for (const std::string& line : family) util::add_once(requirements, line);

  const bool takes_rocm_wheels = uses_index && writer.choice.rocm_from == spec::RocmSource::amd_wheels;
  if (takes_rocm_wheels && !lock::brings_torch(writer.spec, writer.data)) {
    std::erase(requirements, family[0]);
    family[0] = fmt::format("rocm[libraries{}{}]=={}.*", devices.empty() ? "" : ",", util::join(devices, ","),
                            writer.choice.rocm_version);
    requirements.push_back(family[0]);
  } else if (takes_rocm_wheels && (asked.torch_index.empty() || !writer.spec.rocm_version.empty())) {
    // One index can have builds for several releases.
    family.push_back(fmt::format("rocm=={}.*", writer.choice.rocm_version));
  }

  Words overrides = asked.overrides;
  Words dropped = torch_family.cuda_only_patterns();
  for (const std::string& line : asked.packages) std::erase(dropped, Requirement::parse(line).name);
  util::append(dropped, asked.exclude);
  util::append(dropped, python.left_out);
  for (const spec::Component& component : writer.spec.components) {
    if (component.wheel_name().empty()) continue;
    dropped.push_back(component.wheel_name());
    const auto& declared =
        component.metadata.requirements ? component.metadata.requirements : component.known.metadata.requirements;
    for (const std::string& line : declared.value_or(Words())) util::add_once(requirements, line);
  }
  for (const std::string& name : dropped)
    if (!util::contains(name, "*")) overrides.push_back(name + "; sys_platform == 'never'");
  steps += write_lines(family, "/tmp/family.txt") + write_lines(requirements, "/tmp/requirements.txt") +
           write_lines(asked.constraints, "/tmp/constraints.txt") + write_lines(overrides, "/tmp/overrides.txt");

  Words other_tritons = torch_family.tritons();
  std::erase(other_tritons, "triton");
  Command command{"keep-python-changes", "install-unpinned", uses_index ? python.torch_index : "",
                  any_of_names(torch_family.members()), any_of_names(other_tritons)};
  if (!asked.index.empty()) util::append(command, {"--default-index", asked.index});
  for (const std::string& url : asked.extra_indexes) util::append(command, {"--index", url});
  for (const std::string& url : asked.find_links) util::append(command, {"--find-links", url});
  if (asked.bytecode) command.emplace_back("--compile-bytecode");
  steps += writer.run_with_network(command);
  writer.add_stage("python-packages", "python-tools", "resolving and installing the Python packages", steps);
}

}  // namespace

Words python_system_packages(const PlanWriter& writer) {
  if (!writer.choice.python) return {};
  const bool is_distributions = writer.choice.python->interpreter == Interpreter::distribution;
  Words needs;
  if (is_distributions) needs = {"python", "ca-certificates"};
  const Packages packages = expected_packages(writer);
  for (const auto& [text, tools] : catalogue::PythonStacks(writer.data).run_time_tools) {
    const Requirement requirement = Requirement::parse(text);
    const LockedPackage* package = util::find_named(packages, requirement.name);
    if (package != nullptr && requirement.allows(package->version)) util::append(needs, tools);
  }
  // Other interpreters bring their own headers.
  if (!is_distributions) std::erase(needs, "python-headers");
  const bool compiles_hip = std::erase(needs, "hip-compiler") > 0;
  Words names = writer.packages_for(needs);
  if (compiles_hip) util::append(names, rocm_compiler_packages(writer));
  return names;
}

void add_conda_stage(PlanWriter& writer, const std::string& from) {
  if (!writer.choice.python || writer.choice.python->interpreter != Interpreter::conda) return;
  const spec::PythonChoice& python = *writer.choice.python;
  // No base has it, and the one that made the lock is at hand.
  writer.plan.sources.push_back({"the conda environment", util::find_program("micromamba").value_or(""),
                                 util::Path(kMovedSources) / "micromamba"});
  const Instructions tools = writer.manager.install_missing({}, true) +
                             Copy{fmt::format("{}/micromamba", kMovedSources), "/usr/local/bin/"} +
                             Scripts{{"with-network", "install-conda"}};
  Command command{"install-conda", python.prefix};
  for (const spec::LockedCondaPackage& package : writer.pins.conda)
    util::append(command, lines_of(fmt::format("{}/{}#{}", package.channel, package.file, package.sha256)));
  if (!writer.is_locked) {
    const spec::Conda asked = writer.spec.conda.value_or(spec::Conda());
    Words words{"micromamba", "create", "--yes", "--always-copy", "--prefix", python.prefix, "--override-channels"};
    for (const std::string& channel : asked.channels.empty() ? Words{lock::kDefaultChannel} : asked.channels)
      util::append(words, {"--channel", channel});
    words.push_back("python=" + python.version);
    util::append(words, asked.packages);
    command = arguments(words);
  }
  Run install = writer.run_with_network(command);
  install.commands.push_back({"mkdir", "-p", "/out/files" + python.prefix});
  install.commands.push_back({"cp", "-al", python.prefix + "/.", "/out/files" + python.prefix});
  writer.add_stage("conda", from, "installing the conda packages", tools + install);
}

Instructions python_environment(PlanWriter& writer) {
  if (!writer.choice.python) return {};
  const spec::PythonChoice& python = *writer.choice.python;
  const Words programs{python.prefix + "/bin"};
  if (python.interpreter == Interpreter::distribution) {
    const std::string interpreter = "python" + (python.version.empty() ? "3" : python.version);
    return {run({interpreter, "-B", "-m", "venv", "--without-pip", python.prefix}),
            Env{{{"VIRTUAL_ENV", python.prefix}}, programs}};
  }
  if (python.interpreter == Interpreter::conda)
    return {writer.copy_into_image("conda", writer.spec.image.remove),
            Env{{{"CONDA_PREFIX", python.prefix}}, programs}};
  if (python.prefix.empty() || python.prefix.starts_with("/usr")) return {};
  return {Env{.path_folders = programs}};
}

bool has_rocm_torch(const PlanWriter& writer) {
  const std::optional<spec::PythonChoice>& python = writer.choice.python;
  return python && (python->torch_from != spec::TorchSource::index || lock::brings_torch(writer.spec, writer.data) ||
                    util::find_named(writer.pins.packages, "torch") != nullptr);
}

Instructions python_installer(const PlanWriter& writer) {
  const spec::PythonChoice& python = *writer.choice.python;
  const Env variable{{{"PYTHON", python.prefix.empty() ? "python3" : python.prefix + "/bin/python" + python.version}}};
  const Words packages = writer.packages_for({"python-installer"});
  if (packages.empty() || python.interpreter == Interpreter::conda) return {variable};
  const Command lister{Shell("$PYTHON -Bc 'import pip' 2>/dev/null ||"),
                       Shell("$PYTHON -Bc 'import ensurepip' 2>/dev/null ||"), "echo"};
  return {variable, writer.manager.install_printed_by(lister + arguments(packages))};
}

Command general_index_options(const PlanWriter& writer) {
  const spec::Python& asked = *writer.spec.python;
  Command options = asked.index.empty() ? Command() : pip_index_option("--index-url", asked.index);
  for (const std::string& url : asked.extra_indexes) util::append(options, pip_index_option("--extra-index-url", url));
  for (const std::string& url : asked.find_links) util::append(options, pip_index_option("--find-links", url + "/"));
  return options;
}

Instructions install_packages(PlanWriter& writer, const Packages& packages, bool is_for_image) {
  Instructions steps;
  const auto compiles = [](const LockedPackage& package) {
    return package.from == From::git || (package.is_source && package.from != From::torch_index);
  };
  if (std::ranges::any_of(packages, compiles)) {
    Words needs{"cxx-compiler", "git"};
    if (writer.choice.python->interpreter == Interpreter::distribution) needs.emplace_back("python-headers");
    steps += writer.manager.install(arguments(writer.packages_for(needs)));
  }
  // pip takes no repository in a list that has hashes.
  Words hashed;
  Words repositories;
  for (const LockedPackage& package : packages) {
    (package.from == From::git ? repositories : hashed).push_back(requirement_of(package));
    if (package.from == From::file) steps += copy_wheel(writer, package.place);
  }
  Command install{"pip-run", "install", "--no-deps"};
  if (is_for_image) install = Command{"keep-python-changes"} + install;
  if (!is_for_image || !writer.spec.python->bytecode) install.emplace_back("--no-compile");
  for (const auto& [lines, file] :
       {std::pair(hashed, "/tmp/requirements.txt"), {repositories, "/tmp/repositories.txt"}}) {
    if (lines.empty()) continue;
    steps += write_lines(lines, file);
    steps += writer.run_with_network(install + Command{"--requirement", file} + pip_index_options(writer, packages));
  }
  return steps;
}

void add_install_stage(PlanWriter& writer, const std::string& name, std::string activity, const Packages& packages) {
  if (!writer.plan.has_stage("python-tools")) add_tools_stage(writer);
  writer.add_stage(name, "python-tools", std::move(activity), install_packages(writer, packages, true));
}

Words add_python_stages(PlanWriter& writer) {
  if (!writer.choice.python) return {};
  if (!writer.is_locked) {
    add_tools_stage(writer);
    add_unpinned_stage(writer);
    return {"python-packages"};
  }
  Words stages;
  const auto add = [&](const char* name, const char* activity, std::initializer_list<From> origins) {
    const Packages packages = those_from(writer.pins.packages, origins);
    if (!packages.empty()) add_install_stage(writer, stages.emplace_back(name), activity, packages);
  };
  add("python-torch", "installing from the ROCm index", {From::torch_index});
  add("python-packages", "installing the Python packages", {From::index});
  add("python-sources", "installing Python packages from files and repositories", {From::url, From::file, From::git});
  return stages;
}

}  // namespace gfxstack::render
