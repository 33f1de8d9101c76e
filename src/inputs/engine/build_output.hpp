#pragma once

// Engines announce a step in three ways:
//
//   Buildah, Podman          [2/5] STEP 1/4: FROM base AS toolchain      then its output
//   Docker's old builder     Step 5/21 : FROM base AS toolchain          then its output
//   BuildKit                 #7 [toolchain 1/3] RUN apt-get update       then "#7 0.512 output", among other steps'

#include <cstdint>
#include <deque>
#include <map>
#include <optional>
#include <string>
#include <string_view>

namespace gfxstack::engine {

// Docker's old builder and Apptainer paint their errors, even into a pipe.
std::string without_colours(std::string_view line);

struct Step {
  std::string stage;
  std::string instruction;
  std::deque<std::string> last_lines;

  void add_line(std::string_view line);
};

// Follows the output of one build.
class BuildOutput {
 public:
  // Returns the step that the line starts, if it starts one.
  std::optional<Step> read_line(std::string_view line);

  // The step that reported an error, or else the last one.
  const Step& failed_step() const { return steps_.at(failed_.value_or(current_)); }
  // The hexadecimal digest of the manifest that BuildKit exported, if it named one.
  const std::string& manifest() const { return manifest_; }

 private:
  std::optional<Step> read_buildkit_line(std::uint64_t number, std::string_view rest);
  // Whether the line belongs to the stack trace of Buildah itself, which would push out the step's own lines.
  bool read_crash(std::string_view line);

  // By BuildKit's number for the step or Buildah's for the stage. Docker's old builder, and lines of no step, use 0.
  std::map<std::uint64_t, Step> steps_{{0, {}}};
  std::uint64_t current_ = 0;
  std::optional<std::uint64_t> failed_;
  std::string manifest_;
  std::optional<std::deque<std::string>> lines_before_panic_;
  bool has_crashed_ = false;
};

}  // namespace gfxstack::engine
