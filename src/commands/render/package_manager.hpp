#pragma once

#include <string>
#include <utility>
#include <vector>

#include "commands/render/instructions.hpp"

namespace gfxstack::render {

// Makes RUN instructions for apt, dnf or zypper. Each cleans up after itself, so that no layer holds lists or archives.
class PackageManager {
 public:
  // With `logs_in`, apt gets the machine's credentials as a secret.
  PackageManager(std::string name, bool logs_in) : name_(std::move(name)), logs_in_(logs_in) {}

  const std::string& name() const { return name_; }
  bool is_apt() const { return name_ == "apt"; }
  std::string repository_folder(std::string_view file) const;
  std::string key_folder() const { return is_apt() ? "/etc/apt/keyrings" : "/etc/pki/rpm-gpg"; }

  // Returns no instruction for no packages. What `removals` match is deleted in the same layer.
  Instructions install(const Command& packages, const Words& removals = {}) const;

  // Installs the packages that a command prints. The manager is left alone if it prints none.
  Run install_printed_by(Command lister, const Words& removals = {}) const;

  // Installs each missing program from the package of that name, and ca-certificates if asked.
  Instructions install_missing(const Words& programs, bool certificates = false) const;

  // Installs the missing ones of the packages that the files FOLDER/*.packages list.
  Run install_listed_in(const std::string& folder, const Words& removals) const;

 private:
  Run installation(const Command& packages, const Words& removals) const;

  std::string name_;
  bool logs_in_;
};

}  // namespace gfxstack::render
