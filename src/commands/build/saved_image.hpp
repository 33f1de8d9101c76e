#pragma once

#include <optional>
#include <string>

#include "base/util/output_file.hpp"
#include "commands/build/build_log.hpp"
#include "inputs/engine/engine.hpp"
#include "inputs/engine/sif_maker.hpp"

namespace gfxstack::build {

// The copy of an image that gets checked. If an output was asked for, that same copy becomes it, or its SIF.
class SavedImage {
 public:
  // Throws now if the output could not be written later.
  SavedImage(engine::Engine engine, std::optional<engine::ImageFile> output, const util::Path& work_folder);

  // Returns where it is, as `check` takes it.
  std::string save(const std::string& id, const std::string& name);
  // Call it once the engine knows the image by `name`. It also pushes, if the engine has a registry for that.
  void publish(const std::string& name, const BuildLog& log) const;

 private:
  void write_output(const std::string& name, const BuildLog& log) const;

  engine::Engine engine_;
  std::optional<engine::ImageFile> output_;
  std::optional<engine::SifMaker> sif_maker_;
  util::Path work_folder_;
  // It lies beside the output, which may be in the build context, and so is made only once the image is built.
  std::optional<util::ScratchFolder> scratch_;
  engine::ImageFile copy_;
};

}  // namespace gfxstack::build
