#pragma once

#include <functional>
#include <string>
#include <string_view>

#include "base/util/file.hpp"
#include "commands/build/heartbeat.hpp"
#include "domain/data/data_files.hpp"
#include "inputs/engine/build_output.hpp"

namespace gfxstack::build {

// Takes one line for the person who waits.
using Progress = std::function<void(std::string_view)>;

// The tools' output goes to a file, and a line per activity to `progress`.
class BuildLog {
 public:
  BuildLog(const util::Path& folder, std::string_view name, data::DataFiles data, Progress progress);

  const util::Path& path() const { return path_; }
  void write(std::string_view line) const;
  void announce(std::string_view activity) const;
  void note(std::string_view text) const;

  // Shows the end of the step's output and throws. The help has any advice of data/build-errors.toml, and then `hint`.
  [[noreturn]] void fail(std::string_view activity, const engine::Step& step, std::string_view hint = {}) const;
  // A log is worth keeping only if something went wrong.
  void discard() const;

 private:
  util::Path path_;
  util::File file_;
  data::DataFiles data_;
  Progress progress_;
  mutable Heartbeat heartbeat_{std::chrono::seconds(30), progress_};
};

}  // namespace gfxstack::build
