#pragma once

#include <string>
#include <vector>

#include "commands/lock/base_facts.hpp"
#include "domain/data/data_files.hpp"
#include "inputs/engine/image_store.hpp"
#include "inputs/image/open.hpp"

namespace gfxstack::lock {

class BaseUnavailable : public util::Error {
 public:
  using Error::Error;
};

// One of the two is set.
struct BasePin {
  std::string digest;  // in its registry
  std::string id;      // in an engine of this machine
};

// Where base images are looked for.
class BaseImages {
 public:
  BaseImages(std::vector<engine::ImageStore> stores, image::OpenOptions options)
      : stores_(std::move(stores)), options_(std::move(options)) {}

  bool has_engines() const { return !stores_.empty(); }
  // The id that an engine has under that name, or nothing.
  std::string local_id(const std::string& name) const;
  // The registry's digest, unless an engine has another image under that name, which a build would use.
  BasePin pin(const std::string& name) const;
  // Returns the base's settings from an engine that has it, or else, if it is pinned, from its registry. No layer is
  // read. `digest` is empty if no lock pins the base.
  std::optional<image::Config> config_of(const std::string& name, const std::string& digest) const;
  // Reads every layer, unless they are in the cache.
  BaseFacts read(const std::string& name, const BasePin& pin, const std::string& prefix,
                 const data::DataFiles& data) const;

 private:
  std::vector<engine::ImageStore> stores_;
  image::OpenOptions options_;
};

// REGISTRY/NAME:TAG@DIGEST
std::string pinned_name(const std::string& name, const std::string& digest);

}  // namespace gfxstack::lock
