#pragma once

// Where a component's source is, and what can be read of it without building.

#include <optional>
#include <string>

#include "base/util/output_file.hpp"
#include "commands/lock/access.hpp"
#include "inputs/spec/lock.hpp"

namespace gfxstack::lock {

// Its repository and commit, or its address and hash. `earlier`, if not null, is kept if it is of the same source.
spec::LockedComponent pin_source(const spec::Component& component, const spec::LockedComponent* earlier,
                                 Access& access);

// Files of a pinned source. It fetches no more than it must, and only when a file is asked for.
class SourceFiles {
 public:
  SourceFiles(const spec::Component& component, const spec::LockedComponent& pin, util::Path spec_folder,
              Access& access)
      : component_(component), pin_(pin), spec_folder_(std::move(spec_folder)), access_(access) {}

  // `name` starts from the folder in which the component builds.
  std::optional<std::string> read(const std::string& name);

 private:
  void fetch();

  const spec::Component& component_;
  const spec::LockedComponent& pin_;
  util::Path spec_folder_;
  Access& access_;
  std::optional<util::ScratchFolder> scratch_;
  std::string top_folder_;  // of an archive
};

}  // namespace gfxstack::lock
