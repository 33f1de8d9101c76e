#include "commands/render/package_manager.hpp"

#include <fmt/core.h>

#include "base/util/text.hpp"

namespace gfxstack::render {

std::string PackageManager::repository_folder(std::string_view file) const {
  if (is_apt()) return file.ends_with(".pref") ? "/etc/apt/preferences.d" : "/etc/apt/sources.list.d";
  return name_ == "dnf" ? "/etc/yum.repos.d" : "/etc/zypp/repos.d";
}

std::string PackageManager::run() const {
  return logs_in_ && is_apt() ? "RUN --mount=type=secret,id=netrc,target=/etc/apt/auth.conf.d/gfxstack.conf \\\n    "
                              : "RUN ";
}

std::string PackageManager::command(std::string_view packages, const Words& removals) const {
  std::string text;
  if (is_apt()) {
    // Left to itself, `update` takes a dead network for a warning.
    text = fmt::format(R"(apt-get update -o APT::Update::Error-Mode=any \
 && DEBIAN_FRONTEND=noninteractive apt-get install -y --no-install-recommends \
      {} \
 && apt-get clean && rm -rf /var/lib/apt/lists/*)",
                       packages);
  } else if (name_ == "dnf") {
    // Minimal images have cut-down packages that the full ones must replace.
    text = fmt::format(R"(dnf install -y --allowerasing --setopt=install_weak_deps=False \
      {} \
 && dnf clean all)",
                       packages);
  } else {
    text = fmt::format(R"(zypper --non-interactive install -y --no-recommends \
      {} \
 && zypper clean --all)",
                       packages);
  }
  return removals.empty() ? text : text + " \\\n && " + removal_command(removals, "");
}

std::string PackageManager::install(const Words& packages, const Words& removals) const {
  if (packages.empty()) return "";
  const std::string names = util::join(packages, " ");
  return run() + command(name_ == "dnf" ? util::replace_all(names, "=", "-") : names, removals) + "\n";
}

std::string PackageManager::install_printed_by(std::string_view lister, const Words& removals) const {
  return fmt::format("{}missing=$({}); \\\n    [ -z \"$missing\" ] || {{ {}; }}\n", run(), lister,
                     command("$missing", removals));
}

std::string PackageManager::install_missing(const Words& programs, bool certificates) const {
  Words listers;
  if (!programs.empty())
    listers.push_back("for tool in " + util::join(programs, " ") +
                      "; do command -v $tool >/dev/null || echo $tool; done");
  if (certificates && is_apt())
    listers.emplace_back("[ -e /etc/ssl/certs/ca-certificates.crt ] || echo ca-certificates");
  return listers.empty() ? "" : install_printed_by(util::join(listers, "; \\\n      "));
}

std::string PackageManager::is_installed() const {
  return is_apt() ? "dpkg -s $package 2>&1 | grep -q ' ok installed'" : "rpm -q $package >/dev/null";
}

}  // namespace gfxstack::render
