#pragma once

#include <memory>
#include <optional>
#include <string>

#include "base/util/file.hpp"
#include "base/util/stream.hpp"
#include "base/util/value.hpp"
#include "inputs/engine/kind.hpp"
#include "inputs/engine/location.hpp"
#include "inputs/engine/unpacked_image.hpp"

namespace gfxstack::engine {

// The images that an engine keeps, reached through its command line, which knows its sockets, drivers and locks.
class ImageStore {
 public:
  // Empty if no program for it is installed.
  static std::optional<ImageStore> docker();
  // Podman's and Buildah's. `location` is skopeo's [DRIVER@ROOT+RUNROOT], or empty for the user's own.
  static std::optional<ImageStore> containers(const std::string& location = "");

  // That of one engine, by its name.
  static ImageStore of_engine(const std::string& name) { return {name, ""}; }

  Transport transport() const { return transport_of(program_); }
  // "docker-daemon" or "containers-storage".
  std::string kind() const;
  std::string location_of(const std::string& name) const { return Location{transport(), location_ + name}.text(); }

  // The digest of the image's configuration. If the engine has no such image, or fails, an Error gives its words.
  std::string id_of(const std::string& name) const;
  // Returns the id of each name, from one start of the engine. If it lacks any of them, the result is empty.
  std::vector<std::string> ids_of(const std::vector<std::string>& names) const;
  // Returns what id_of() does, but nothing in place of the Error.
  std::optional<std::string> find(const std::string& name) const;
  // Returns the "config" object of the image's configuration, or nothing if the engine lacks the image.
  std::optional<util::Value> settings_of(const std::string& name) const;
  // Returns whether the engine could pull the image.
  bool pull(const std::string& name) const;

  // Returns where the layers of the image with this id lie, if the engine says so and this user may look there.
  std::optional<UnpackedImage> unpacked(const std::string& id) const;
  // Copies a file of a rootless store that belongs to one of the user's subordinate ids, or has no read permission.
  // Returns nothing if that fails.
  std::optional<util::File> copy_of_private_file(const util::Path& file) const;

  // The image as a docker-archive. An engine's failure is thrown in place of the end.
  std::unique_ptr<util::Producer> save(const std::string& id) const;
  // Takes in the image of a docker-archive, under the name that it has there. Of one that has none, it returns
  // the id, without the algorithm.
  std::string load(const util::Path& archive, const std::string& name) const;

 private:
  ImageStore(std::string program, std::string location)
      : program_(std::move(program)), location_(std::move(location)) {}

  Kind program_kind() const { return kind_of(program_); }

  std::string program_;
  std::string location_;
};

}  // namespace gfxstack::engine
