#include "commands/lock/base_facts.hpp"

#include "base/util/lists.hpp"
#include "base/util/names.hpp"
#include "base/util/text.hpp"
#include "base/util/version.hpp"
#include "inputs/rootfs/python.hpp"
#include "inputs/spec/names.hpp"

namespace gfxstack::lock {
namespace {

using inventory::Node;
using inventory::Tree;

// What an image says goes into a lock and a Containerfile, so only plain words are taken.
std::string plain(const std::string& text) { return spec::is_project_name(text) ? text : ""; }

std::string distribution_of(const Tree& tree) {
  const Node* file = tree.find("/etc/os-release");
  if (file == nullptr) return "";
  const inventory::Facts& release = file->facts();
  const std::string id(release.setting("ID"));
  const std::string version(release.setting("VERSION_ID"));
  const std::string major = version.substr(0, version.find('.'));
  if (util::matches_any({"rhel", "rocky", "almalinux", "centos", "ol"}, id)) return plain("rhel" + major);
  if (util::matches_any({"sles", "opensuse-leap"}, id)) return plain("sles" + major);
  return plain(id + version);
}

std::string manager_of(const Tree& tree) {
  for (const auto& [program, manager] : {std::pair("apt-get", "apt"), {"dnf", "dnf"}, {"zypper", "zypper"}})
    if (tree.find(std::string("/usr/bin/") + program) != nullptr) return manager;
  return "";
}

std::string rocm_version_of(const Tree& tree) {
  for (const auto& [path, start] :
       {std::pair<std::string, std::string>("/opt/rocm/core", "core-"), {"/opt/rocm", "rocm-"}})
    if (const Node* folder = tree.find(path); folder != nullptr && folder->name.starts_with(start))
      return plain(std::string(folder->name.substr(start.size())));
  return "";
}

// Its own requirements are taken to be met, as the base's maker left them. Those of its extras may not be.
Provided provided_by(const inventory::Package& package) {
  Provided provided{util::normal_name(package.id.name), package.id.version};
  for (const std::string& text : package.requirements())
    if (!python::Requirement::parse(text).extra().empty()) provided.requirements.push_back(text);
  return provided;
}

std::optional<BaseEnvironment> environment_of(const inventory::Inventory& base, const std::string& prefix) {
  const rootfs::Variables variables(base.artifact().config.environment, {});
  const Node* wanted = prefix.empty() ? nullptr : base.tree().find(prefix);
  for (const rootfs::Environment& each : rootfs::find_environments(base, variables)) {
    if (each.interpreter == nullptr || (prefix.empty() ? !each.has_rocm_torch() : each.prefix != wanted)) continue;
    BaseEnvironment environment{.prefix = prefix.empty() ? each.prefix->path() : prefix,
                                .version = plain(each.version),
                                .has_rocm_torch = each.has_rocm_torch()};
    if (!spec::is_plain_path(environment.prefix) || environment.version.empty()) continue;
    for (const inventory::Package* package : each.distributions) {
      const Provided provided = provided_by(*package);
      const bool is_sound = spec::is_project_name(provided.name) && !util::Version(provided.version).empty() &&
                            spec::is_project_name(util::replace_all(provided.version, "+", "."));
      if (is_sound && util::find_named(environment.packages, provided.name) == nullptr)
        environment.packages.push_back(provided);
    }
    return environment;
  }
  return std::nullopt;
}

}  // namespace

BaseFacts facts_of(const inventory::Inventory& base, const std::string& prefix) {
  BaseFacts facts{.distribution = distribution_of(base.tree()),
                  .manager = manager_of(base.tree()),
                  .rocm_version = rocm_version_of(base.tree()),
                  .environment = environment_of(base, prefix)};
  for (const inventory::Package& package : base.packages())
    if (package.id.name == "libc6" || package.id.name == "glibc")
      facts.glibc = util::Version(package.upstream_version()).major_minor();
  return facts;
}

}  // namespace gfxstack::lock
