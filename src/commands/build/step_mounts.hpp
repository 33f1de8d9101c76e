#pragma once

// How the list of GPUs reaches the steps of a Dockerfile that knows nothing of it. Variables would show in the image's
// history and could not reach `rocminfo`. So the engine builds a copy of the file in which each RUN has two more
// mounts: the files of step_files.hpp, and an /etc/ld.so.preload that names their library. Mounts are no part of a
// layer, and their source is named by its content, so another list of GPUs is another step to the engine's cache.

#include "commands/build/request.hpp"
#include "inputs/dockerfile/trace.hpp"
#include "inputs/engine/engine.hpp"

namespace gfxstack::build {

class StepMounts {
 public:
  // Writes the files into a new folder below `work`.
  StepMounts(const dockerfile::Recipe& recipe, const BuildRequest& request, engine::Kind engine,
             const util::Path& work);

  // Makes the files available to the job's steps.
  void provide(const engine::Engine& engine, engine::BuildJob& job) const;

  // Returns the recipe's text with the mounts, and with a label after the FROM that `base` is part of.
  std::string added_to(const dockerfile::Recipe& recipe, const std::optional<dockerfile::Argument>& base) const;

  // What the mounts have done to an image of Buildah or Podman. BuildKit leaves nothing.
  struct Traces {
    std::optional<std::string>
        clean_config;                // They write each mount into the history; this is the configuration without.
    bool lost_preload_list = false;  // Some releases delete a mount's target after the step, even if the image had it.
  };
  Traces traces_in(const engine::Engine& engine, const std::string& id, const check::Request& what) const;

  // From now on the list is mounted by way of a link in the other mount, so that the engine does not delete it. An
  // image that has no such file would be left with an empty one.
  void keep_preload_list() { keeps_preload_list_ = true; }

  // Returns a step that an engine has announced as the user wrote it.
  std::string hidden_in(std::string_view step) const;

 private:
  std::string flags() const;

  util::Path folder_;
  std::string_view parent_;  // of the mount point
  std::string source_;       // the name of the image or build context that holds the files
  bool keeps_preload_list_ = false;
};

}  // namespace gfxstack::build
