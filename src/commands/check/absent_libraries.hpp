#pragma once

// Looks for the libraries that the loader would not find, and decides whether each is a fault.

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "commands/check/rule.hpp"

namespace gfxstack::check {

struct Whereabouts {
  const inventory::Node* off_path = nullptr;  // a file of the very name
  std::vector<std::string> others;            // other major versions
};

class AbsentLibraries {
 public:
  // The subject must outlive this object.
  explicit AbsentLibraries(const Subject& subject) : subject_(subject), loading_(subject.knowledge.loading) {}

  const Whereabouts& whereabouts(const std::string& needed);
  // Returns nothing if the host supplies the library, or if the artifact is no root and so can expect it of the system.
  std::optional<Severity> severity(const Run& run, const rootfs::Unresolved& missing);
  // Returns whether the artifact must have all that the run needs.
  bool is_complete(const Run& run) const;

 private:
  bool is_provided(const Run& run, const rootfs::Unresolved& missing) const;
  bool must_bring(const std::string& name, const inventory::Node& requester) const;

  const Subject& subject_;
  const catalogue::Loading& loading_;
  std::map<std::string_view, std::vector<const inventory::Node*>, std::less<>> by_stem_;
  std::map<std::string, Whereabouts> known_;
};

}  // namespace gfxstack::check
