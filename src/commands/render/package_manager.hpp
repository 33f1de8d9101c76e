#pragma once

#include <string>
#include <utility>
#include <vector>

#include "commands/render/instructions.hpp"

namespace gfxstack::render {

// RUN instructions for apt, dnf or zypper. Each cleans up after itself, so that no layer holds lists or archives.
class PackageManager {
 public:
  // With `logs_in`, apt gets the machine's logins as a secret.
  PackageManager(std::string name, bool logs_in) : name_(std::move(name)), logs_in_(logs_in) {}

  const std::string& name() const { return name_; }
  bool is_apt() const { return name_ == "apt"; }
  std::string repository_folder(std::string_view file) const;
  std::string key_folder() const { return is_apt() ? "/etc/apt/keyrings" : "/etc/pki/rpm-gpg"; }

  // Nothing for no packages. What `removals` match goes in the same layer.
  std::string install(const Words& packages, const Words& removals = {}) const;
  // The packages that a command prints. The manager is left alone if it prints none.
  std::string install_printed_by(std::string_view command, const Words& removals = {}) const;
  // Those of the programs that are not there, each from the package of its name; with `certificates`, the usual ones.
  std::string install_missing(const Words& programs, bool certificates = false) const;
  // A test for the package in $package.
  std::string is_installed() const;

 private:
  std::string run() const;
  std::string command(std::string_view packages, const Words& removals) const;

  std::string name_;
  bool logs_in_;
};

}  // namespace gfxstack::render
