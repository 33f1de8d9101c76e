#pragma once

#include <optional>

#include "base/util/file.hpp"
#include "base/util/output_file.hpp"
#include "cli/command.hpp"

namespace gfxstack::cli {

// The self-test's program for this host: the one that was named, one on the PATH, or one compiled now or earlier.
class SelftestProgram {
 public:
  explicit SelftestProgram(const Arguments& arguments);

  const util::Path& path() const { return path_; }

 private:
  std::optional<util::ScratchFolder> scratch_;  // holds it where no cache does
  util::Path path_;
};

// For --save-program.
void save_selftest_program(const Arguments& arguments);

}  // namespace gfxstack::cli
