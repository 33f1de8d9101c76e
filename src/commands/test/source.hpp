#pragma once

#include <functional>
#include <map>
#include <optional>
#include <string>
#include "commands/test/container.hpp"

namespace gfxstack::test {

// An image as the user named it, made ready for an engine to start. An archive or a layout is lent to the engine for as
// long as this object lives, and no name in the engine's store is changed by that.
class Source {
 public:
  // Chooses the engine, and pulls an image that is not on this machine. An image that no engine here can start is an
  // Error.
  Source(const std::string& image, const std::optional<std::string>& engine,
         const std::function<void(std::string_view)>& progress);
  ~Source();
  Source(const Source&) = delete;
  Source& operator=(const Source&) = delete;

  // Returns the image as `check` takes it.
  const std::string& location() const { return location_; }

  // Call it once `check` has read the image, which shows that it is one.
  Place place();

 private:
  void lend_to_engine();

  Place place_;
  std::string location_;
  Words removal_;
};

}  // namespace gfxstack::test
