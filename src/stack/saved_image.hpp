#pragma once

#include <optional>
#include <string>

#include "engine/engine.hpp"

namespace gfxstack::stack {

// The copy of an image that gets checked. If an output was asked for, that same copy becomes it.
class SavedImage {
 public:
  // Throws now if the output could not be written later.
  SavedImage(engine::Engine engine, std::optional<engine::ImageFile> output, const util::Path& work_folder);

  const util::Path& scratch_folder() const { return scratch_.path(); }
  // Returns where it is, as `check` takes it.
  std::string save(const std::string& id, const std::string& name);
  // Call it once the engine knows the image by `name`.
  void publish(const std::string& name) const;

 private:
  engine::Engine engine_;
  std::optional<engine::ImageFile> output_;
  util::ScratchFolder scratch_;
  engine::ImageFile copy_;
};

}  // namespace gfxstack::stack
