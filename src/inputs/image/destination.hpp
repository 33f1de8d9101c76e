#pragma once

#include <optional>
#include <string>

#include "inputs/engine/image_store.hpp"
#include "inputs/engine/sif_maker.hpp"
#include "inputs/image/new_image.hpp"

namespace gfxstack::image {

// Where a new image goes: a file or a folder, an engine, or a registry.
class Destination {
 public:
  // As skopeo names them; a plain path is a docker-archive or a SIF, and a plain NAME:TAG is in an engine: that of
  // `source` if that is one. Throws now if the image could not be written later.
  Destination(const std::string& text, const std::string& source, net::Settings network);

  // The file or folder that is written, if one is.
  std::optional<util::Path> path() const { return file_ ? std::optional(file_->path) : std::nullopt; }
  // Whether that, as open_artifact() takes it, would be replaced in an engine or a registry.
  bool replaces(const std::string& name) const;
  // Whether its layers travel as they are stored, so that a plain one should be compressed.
  bool wants_compressed_layers() const;
  // Whether it is or goes through a docker-archive, whose layers Apptainer takes to be all compressed or all plain.
  bool cannot_mix_layers() const { return file_ && !wants_compressed_layers(); }

  // Nothing has the final name before it is whole. `scratch` is beside path(), if there is one.
  // `amend` is used only for a SIF.
  void publish(const NewImage& image, const util::Path& scratch, const engine::SifMaker::Amend& amend) const;
  bool is_sif() const { return sif_maker_.has_value(); }

 private:
  net::Settings network_;
  std::optional<engine::ImageFile> file_;
  std::optional<engine::SifMaker> sif_maker_;
  std::optional<engine::ImageStore> store_;
  std::optional<Reference> reference_;  // in the store or, without one, in a registry
  std::string name_;                    // in the store, as it was given
  std::string source_repository_;       // if the source is in the same registry
};

}  // namespace gfxstack::image
