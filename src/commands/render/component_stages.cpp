#include "commands/render/component_stages.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "base/util/lists.hpp"
#include "base/util/text.hpp"
#include "commands/lock/wheel_metadata.hpp"
#include "commands/render/builder_stages.hpp"
#include "commands/render/component_script.hpp"
#include "commands/render/context.hpp"
#include "commands/render/python_stages.hpp"
#include "commands/render/replacements.hpp"
#include "commands/render/rocm_packages.hpp"
#include "commands/selftest/payload.hpp"
#include "inputs/inventory/packages.hpp"
#include "inputs/spec/component_order.hpp"
#include "inputs/spec/names.hpp"

namespace gfxstack::render {
namespace {

using spec::BuildKind;
using spec::Component;

std::string stage_name(const Component& component) { return "build-" + util::lower(component.name); }
std::string tree_of(const Component& component) {
  return component.keep_source.empty() ? "/src/" + component.name : component.keep_source;
}

// These and all that they need, in the order of building.
Components with_needs(const PlanWriter& writer, const Words& wanted) {
  spec::ComponentGraph graph;
  for (const Component& component : writer.spec.components) {
    Words& needs = graph.emplace_back(component.name, component.needs).second;
    if (const spec::LockedComponent* pin = util::find_named(writer.pins.components, component.name))
      util::append(needs, pin->needs);
  }
  Components components;
  for (const std::string& name : spec::build_order(graph, wanted))
    components.push_back(util::find_named(writer.spec.components, name));
  return components;
}

Components all_components(const PlanWriter& writer) {
  Words names;
  for (const Component& component : writer.spec.components) names.push_back(component.name);
  return with_needs(writer, names);
}

class StageWriter {
 public:
  StageWriter(PlanWriter& writer, const Component& component)
      : writer_(writer),
        component_(component),
        pin_(pin_of(writer, component)),
        needs_(with_needs(writer, {component.name})),
        user_("the component " + component.name) {
    needs_.pop_back();
  }

  // The steps go from the most stable to the most volatile.
  void write() {
    const GpuList gpus(component_.gpus, catalogue::build_variables(writer_.data));
    Instructions steps =
        writer_.manager.install(arguments(rocm_library_packages(writer_, component_.known.rocm_libraries)));
    steps += tools();
    steps += python_packages();
    steps += source();
    steps += needed_components();
    steps += Env{gpus.environment()};
    steps += build(gpus);
    const std::string stage = stage_name(component_);
    writer_.add_stage(stage, kBuilderStage, "building " + user_, steps);
    if (!writer_.builder.checks_components) return;
    const std::string files = "files-" + util::lower(component_.name);
    writer_.add_stage(files, "scratch", "checking " + user_, {copy_output_of(stage)});
    writer_.plan.components.push_back({component_.name, stage, files});
  }

 private:
  static spec::LockedComponent pin_of(const PlanWriter& writer, const Component& component) {
    if (const spec::LockedComponent* pin = util::find_named(writer.pins.components, component.name)) return *pin;
    const std::string& version = component.metadata.version;
    return {.git = component.git,
            .commit = component.ref.empty() ? "HEAD" : component.ref,
            .url = component.url,
            .sha256 = component.sha256,
            .version = version.empty() ? lock::version_in_ref(component.ref) : version};
  }

  Instructions tools() const {
    Words needs = component_.known.build_needs;
    if (component_.build == BuildKind::autotools)
      util::append(needs, {"autoconf", "automake", "libtool", "make", "pkg-config"});
    if (util::matches_any({"*.xz", "*.txz"}, pin_.url)) needs.emplace_back("xz-utils");
    Words packages = writer_.packages_for(needs);
    for (const std::string& package : component_.build_packages) util::add_once(packages, package);

    Words programs;
    if (!pin_.git.empty()) programs = {"git"};
    if (!pin_.url.empty()) programs = {"curl", "tar", "gzip"};
    if (pin_.url.ends_with(".zip")) programs.emplace_back("unzip");
    if (pin_.url.ends_with(".bz2")) programs.emplace_back("bzip2");
    if (!component_.patches.empty()) programs.emplace_back("patch");
    if (writer_.choice.rocm_from == spec::RocmSource::base) {
      if (component_.build == BuildKind::cmake) programs.emplace_back("cmake");
      if (component_.build == BuildKind::cmake || component_.build == BuildKind::make) programs.emplace_back("make");
    }
    Instructions steps = writer_.manager.install_missing(programs, component_.path.empty() && !component_.is_selftest) +
                         writer_.manager.install(arguments(packages));
    if (component_.build == BuildKind::autotools) steps += Scripts{{"make-configure"}};
    return steps;
  }

  Instructions python_packages() {
    Instructions steps;
    if (writer_.is_locked) {
      if (pin_.uses_torch_index) steps += copy_output_of("python-torch");
      return steps + install_packages(writer_, pin_.build_packages, false);
    }
    if (component_.known.uses_torch || std::ranges::any_of(needs_, &Component::is_wheel))
      steps += copy_output_of("python-packages");
    Words wanted = component_.build_requires;
    if (wanted.empty() && component_.is_wheel()) wanted = {"setuptools", "wheel"};
    if (wanted.empty()) return steps;
    return steps +
           writer_.run_with_network(Command{"pip-run", "install"} + arguments(wanted) + general_index_options(writer_));
  }

  Instructions source() {
    const std::string tree = tree_of(component_);
    Instructions steps{Workdir{tree}};
    if (!pin_.git.empty()) {
      steps += writer_.run_with_network(
          {"fetch-source", "git", pin_.git, pin_.commit, component_.submodules ? "with-submodules" : "alone"});
    } else if (!pin_.url.empty()) {
      steps += writer_.run_with_network({"fetch-source", "url", pin_.url, pin_.sha256});
    } else if (component_.is_selftest) {
      const util::Path folder = util::Path(kMovedSources) / component_.name;
      for (const auto& [name, content] : selftest::payload_files())
        writer_.plan.written.emplace_back(folder / name, content);
      steps += Copy{folder.string() + "/", tree + "/"};
    } else {
      steps += Copy{writer_.add_source(user_, component_.path, component_.name, true) + "/", tree + "/"};
    }
    for (std::size_t i = 0; i < component_.patches.size(); ++i) {
      const std::string name = fmt::format("{}-{}.patch", component_.name, i + 1);
      steps += Copy{writer_.add_source(user_, component_.patches[i], "patches/" + name), "/tmp/" + name};
      steps += run({"patch", "-p1", "--forward", "--batch", "--no-backup-if-mismatch", "--input", "/tmp/" + name});
    }
    return steps;
  }

  Instructions needed_components() const {
    if (needs_.empty()) return {};
    Instructions steps;
    for (const Component* need : needs_) steps += Copy{"/out/packages/", "/tmp/needed/", stage_name(*need)};
    steps += writer_.manager.install_listed_in("/tmp/needed", {});
    steps += remove_replaced(needs_);
    for (const Component* need : needs_) steps += copy_output_of(stage_name(*need));
    return steps + link_replacements(needs_) + run({"ldconfig"});
  }

  // Adds a mount for each private file, and returns the start of the command, which puts them in place.
  Command private_files(std::vector<Mount>& mounts) {
    Command command;
    for (const auto& [destination, path] : component_.build_files) {
      const std::string name =
          spec::is_plain_path(path.filename().string()) ? path.filename().string() : "file" + path.extension().string();
      const std::string place = fmt::format("{}/private/{}-{}/{}", kMovedSources, component_.name, mounts.size(),
                                            spec::is_plain_path(name) ? name : "file");
      const Source& source =
          writer_.plan.sources.emplace_back(Source{user_, writer_.spec.folder / path, place, false, true});
      mounts.push_back({.type = "bind", .source = place, .target = "/run/" + place});
      util::append(command, {destination, "/run/" + place});
      // Buildah does not notice that a mounted file has changed.
      if (writer_.builder.checks_components) fingerprints_ += fingerprint_of(source.on_disk);
    }
    return command.empty() ? command : Command{"with-files"} + command + Command{"--"};
  }

  Run build(const GpuList& gpus) {
    std::vector<Mount> mounts;
    Command command = private_files(mounts);
    for (const std::string& name : component_.secrets)
      mounts.push_back({.type = "secret", .id = name, .is_required = true});
    for (const Component* need : needs_)
      if (util::has(component_.trees, need->name))
        mounts.push_back(
            {.type = "bind", .from = stage_name(*need), .source = tree_of(*need), .target = "/src/" + need->name});
    if (!component_.keep_source.empty()) util::append(command, {"env", "KEEP_SOURCE=1"});
    if (!fingerprints_.empty()) util::append(command, {"env", "PRIVATE_FILES=" + fingerprints_});
    const ScriptContext context{gpus, needs_, pin_.version, writer_.choice.rocm_version};
    util::append(command,
                 {"build-component", component_.name, component_.prefix, std::to_string(component_.memory_per_job)});
    util::append(command, lines_of(component_script(component_, context)));
    return components_have_mounts(writer_) || !mounts.empty() ? writer_.run_with_network(command, mounts)
                                                              : run(command);
  }

  PlanWriter& writer_;
  const Component& component_;
  spec::LockedComponent pin_;
  Components needs_;
  std::string user_;
  std::string fingerprints_;
};

}  // namespace

void add_component_stages(PlanWriter& writer, const std::string& foundation) {
  if (writer.spec.components.empty()) return;
  add_builder_stages(writer, foundation);
  for (const Component* component : all_components(writer)) StageWriter(writer, *component).write();
}

Instructions copy_components(PlanWriter& writer) {
  const Components components = all_components(writer);
  if (components.empty()) return {};
  const std::string lists(inventory::kComponentLists);
  Instructions steps;
  for (const Component* component : components) steps += Copy{"/out/packages/", lists + "/", stage_name(*component)};
  steps += writer.manager.install_listed_in(lists, writer.package_removals);
  steps += remove_replaced(components);
  // A wheel may have taken the place of the base's.
  if (writer.choice.python && writer.choice.python->interpreter != spec::Interpreter::distribution)
    steps += run({"find", lists, Shell("-name '*.deleted' -exec cat {} + | xargs -r -d '\\n' rm -rf")});
  Words programs;
  for (const Component* component : components) {
    steps += writer.copy_into_image(stage_name(*component), writer.spec.image.remove);
    const std::string folder = component->prefix + "/bin";
    if (folder != "/usr/local/bin" && folder != "/usr/bin") util::add_once(programs, folder);
  }
  steps += link_replacements(components);
  steps += writer.choice.rocm_from == spec::RocmSource::amd_wheels ? register_rocm_wheels(writer)
                                                                   : Instructions{run({"ldconfig"})};
  if (!programs.empty()) steps += Env{.path_folders = programs};
  return steps;
}

}  // namespace gfxstack::render
