#include "inputs/image/destination.hpp"

#include "base/util/text.hpp"

namespace gfxstack::image {
namespace {

using engine::ImageFile;
using engine::ImageStore;
using engine::Location;
using engine::Transport;

bool names_engine_image(const Location& location) {
  if (location.transport != Transport::none) return location.is_in_engine();
  return util::contains(location.name, ":") && !looks_like_path(location.name);
}

Reference tagged(const std::string& name) {
  Reference reference = Reference::parse(name);
  if (!reference.digest.empty()) throw util::Error("a new image cannot be named by a digest", "give it a tag");
  return reference;
}

ImageStore store_for(const std::string& text, const std::string& source) {
  const bool is_plain = Location::parse(text).transport == Transport::none;
  const bool wants_docker = Location::parse(is_plain ? source : text).transport == Transport::docker;
  std::optional<ImageStore> store = wants_docker ? ImageStore::docker() : ImageStore::containers();
  if (!store && is_plain) store = ImageStore::docker();
  if (!store) throw util::Error("no engine is installed that could take " + text, "write oci-archive:FILE for a file");
  return *store;
}

}  // namespace

Destination::Destination(const std::string& text, const std::string& source, net::Settings network)
    : network_(std::move(network)), name_(Location::parse(text).name) {
  if (const Location location = Location::parse(text); location.transport == Transport::registry) {
    require_push_access(reference_.emplace(tagged(name_)), network_);
    if (const Location from = Location::parse(source); from.transport == Transport::registry)
      if (const Reference origin = Reference::parse(from.name);
          origin.registry == reference_->registry && origin.repository != reference_->repository)
        source_repository_ = origin.repository;
  } else if (names_engine_image(location)) {
    reference_ = tagged(name_);
    store_ = store_for(text, source);
  } else {
    file_ = ImageFile::parse(text).checked_for_writing();
    if (file_->format == ImageFile::Format::docker_archive && !file_->name.empty()) tagged(file_->name);
    if (file_->format == ImageFile::Format::sif) sif_maker_ = engine::SifMaker::find();
  }
}

bool Destination::replaces(const std::string& name) const try {
  const auto [transport, bare] = Location::parse(name);
  const Transport here = store_ ? store_->transport() : Transport::registry;
  if (!reference_ || (transport != Transport::none && transport != here)) return false;
  // Podman puts a name that has no registry under localhost.
  const auto plain = [&](const std::string& full) {
    return Reference::parse(store_ && full.starts_with("localhost/") ? full.substr(full.find('/') + 1) : full).text();
  };
  return plain(bare) == plain(name_);
} catch (const util::FormatError&) {
  return false;
}

bool Destination::wants_compressed_layers() const {
  return file_ ? file_->format == ImageFile::Format::oci_layout || file_->format == ImageFile::Format::oci_archive
               : !store_;
}

void Destination::publish(const NewImage& image, const util::Path& scratch,
                          const engine::SifMaker::Amend& amend) const {
  if (reference_ && !store_) return push_image(image, *reference_, network_, source_repository_);
  ImageFile saved = file_ && !sif_maker_ ? *file_ : ImageFile{.name = store_ ? name_ : ""};
  saved.path = scratch / "image";
  save_image(image, saved);
  if (store_) store_->load(saved.path, name_);
  if (sif_maker_) sif_maker_->convert(saved, scratch / "image.sif", amend);
  if (file_) file_->replace_with(sif_maker_ ? scratch / "image.sif" : saved.path);
}

}  // namespace gfxstack::image
