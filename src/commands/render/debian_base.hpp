#pragma once

// A Debian base needs no registry: mmdebstrap makes it from the mirror that this machine already uses.

#include <string>
#include <string_view>
#include <vector>

#include "base/util/file.hpp"
#include "domain/catalogue/debian_suites.hpp"

namespace gfxstack::render {

// What this machine's apt knows that the base's apt must know too.
struct AptSettings {
  std::string mirror;  // empty: mmdebstrap chooses
  std::string security_mirror;
  std::vector<std::string> options;  // lines of apt.conf
  std::string keyring;

  static AptSettings of_this_machine();
  // `targets` has a line ORIGIN|LABEL|URI|RELEASE per index; `configuration` is from `apt-config dump`.
  static AptSettings parse(std::string_view targets, std::string_view configuration);
};

class DebianBase {
 public:
  DebianBase(catalogue::DebianSuite suite, AptSettings apt) : suite_(std::move(suite)), apt_(std::move(apt)) {}

  // Its name in a build context.
  std::string file_name() const { return "debian-" + suite_.name + ".tar"; }
  // Another mirror or option makes another base.
  std::string cache_name() const;
  std::vector<std::string> command(const util::Path& archive) const;

 private:
  catalogue::DebianSuite suite_;
  AptSettings apt_;
};

}  // namespace gfxstack::render
