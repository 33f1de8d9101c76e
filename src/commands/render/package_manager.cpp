#include "commands/render/package_manager.hpp"

#include "base/util/text.hpp"

namespace gfxstack::render {

std::string PackageManager::repository_folder(std::string_view file) const {
  if (is_apt()) return file.ends_with(".pref") ? "/etc/apt/preferences.d" : "/etc/apt/sources.list.d";
  return name_ == "dnf" ? "/etc/yum.repos.d" : "/etc/zypp/repos.d";
}

Run PackageManager::installation(const Command& packages, const Words& removals) const {
  Run step;
  if (is_apt()) {
    // Left to itself, `update` takes a dead network for a warning.
    step.commands = {
        Command{"apt-get", "update", "-o", "APT::Update::Error-Mode=any"},
        Command{"DEBIAN_FRONTEND=noninteractive", "apt-get", "install", "-y", "--no-install-recommends"} + packages,
        Command{"apt-get", "clean"}, Command{"rm", "-rf", Shell("/var/lib/apt/lists/*")}};
    if (logs_in_) step.mounts = {{.type = "secret", .id = "netrc", .target = "/etc/apt/auth.conf.d/gfxstack.conf"}};
  } else if (name_ == "dnf") {
    // Minimal images have cut-down packages that the full ones must replace.
    step.commands = {Command{"dnf", "install", "-y", "--allowerasing", "--setopt=install_weak_deps=False"} + packages,
                     Command{"dnf", "clean", "all"}};
  } else {
    step.commands = {Command{"zypper", "--non-interactive", "install", "-y", "--no-recommends"} + packages,
                     Command{"zypper", "clean", "--all"}};
  }
  if (!removals.empty()) step.commands.push_back(arguments(removal_command(removals, "")));
  return step;
}

Instructions PackageManager::install(const Command& packages, const Words& removals) const {
  if (packages.empty()) return {};
  Command names = packages;
  if (name_ == "dnf")
    for (Word& name : names) name.text = util::replace_all(name.text, "=", "-");
  names.front().starts_line = true;
  return {installation(names, removals)};
}

Run PackageManager::install_printed_by(Command lister, const Words& removals) const {
  Run step = installation({Shell("$missing")}, removals);
  step.lister = std::move(lister);
  return step;
}

Instructions PackageManager::install_missing(const Words& programs, bool certificates) const {
  Command lister;
  if (!programs.empty())
    lister = Command{Shell("for tool in")} + arguments(programs) +
             Command{Shell("; do command -v $tool >/dev/null || echo $tool; done")};
  if (certificates && is_apt()) {
    if (!lister.empty()) lister.emplace_back(Shell(";"));
    lister.emplace_back(Shell("[ -e /etc/ssl/certs/ca-certificates.crt ] || echo ca-certificates"));
  }
  return lister.empty() ? Instructions() : Instructions{install_printed_by(lister)};
}

Run PackageManager::install_listed_in(const std::string& folder, const Words& removals) const {
  const Word is_installed =
      is_apt() ? Word(Shell("dpkg -s $name 2>&1 | grep -q ' ok installed'")) : Word(Shell("rpm -q $name >/dev/null"));
  return install_printed_by({"cd", folder, Shell("&& sort -u ./*.packages | while read -r name;"), Shell("do"),
                             is_installed, Shell("|| echo $name; done")},
                            removals);
}

}  // namespace gfxstack::render
