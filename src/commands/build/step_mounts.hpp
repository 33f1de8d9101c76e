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
  StepMounts(const dockerfile::Recipe& recipe, const BuildRequest& request, const util::Path& work);

  // Makes the files available to the job's steps.
  void provide(const engine::Engine& engine, engine::BuildJob& job) const;

  // Returns the recipe's text with the mounts, and with a label after the FROM that `base` is part of.
  std::string added_to(const dockerfile::Recipe& recipe, const std::optional<dockerfile::Argument>& base) const;

  // Buildah and Podman write a step's mounts into the history. Returns the id of the same image without them there.
  std::string without_traces(const engine::Engine& engine, const std::string& id, const check::Request& what) const;

  // Returns a step that an engine has announced as the user wrote it.
  std::string hidden_in(std::string_view step) const;

 private:
  std::string flags() const;

  util::Path folder_;
  std::string source_;  // the name of the image or build context that holds the files
};

}  // namespace gfxstack::build
