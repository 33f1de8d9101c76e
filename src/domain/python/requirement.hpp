#pragma once

// Python's names, versions and requirements (PEP 503, 440 and 508), as far as judging what is installed needs them.

#include <string>
#include <string_view>

namespace gfxstack::python {

struct Requirement {
  std::string name;       // normal
  std::string specifier;  // ">=2.1,<3"
  std::string marker;
  std::string extras;  // "[a,b]"

  static Requirement parse(std::string_view text);

  // The extra that asks for it, if one does.
  std::string extra() const;
  // On x86-64 Linux with that version of Python, which may be empty. A condition that cannot be told gives false.
  bool surely_applies(std::string_view python) const;
  // A build from source counts as the release that it leads to: 2.9.0a0+git1c57644 meets ==2.9.0.
  bool allows(std::string_view version) const;
  // With no "+local" in any clause.
  Requirement without_local() const;
  std::string text() const { return name + specifier; }
};

// What follows the "+".
std::string_view local_version(std::string_view version);

}  // namespace gfxstack::python
