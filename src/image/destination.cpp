#include "image/destination.hpp"

#include <algorithm>
#include <array>

#include "util/text.hpp"

namespace gfxstack::image {
namespace {

using engine::ImageFile;
using engine::ImageStore;

constexpr std::string_view kRegistry = "docker://";
constexpr std::string_view kDocker = "docker-daemon:";
constexpr std::string_view kContainers = "containers-storage:";

std::string without_transport(const std::string& name) {
  for (const std::string_view transport : {kRegistry, kDocker, kContainers})
    if (name.starts_with(transport)) return name.substr(transport.size());
  return name;
}

bool names_engine_image(const std::string& text) {
  constexpr std::array<std::string_view, 5> kFileForms{"oci", "oci-archive", "docker-archive", "sif", "dir"};
  const std::size_t colon = text.find(':');
  return colon != std::string::npos && !looks_like_path(text) &&
         std::ranges::count(kFileForms, text.substr(0, colon)) == 0;
}

Reference tagged(const std::string& name) {
  Reference reference = Reference::parse(name);
  if (!reference.digest.empty()) throw util::Error("a new image cannot be named by a digest", "give it a tag");
  return reference;
}

ImageStore store_for(const std::string& text, const std::string& source) {
  const bool is_plain = without_transport(text) == text;
  const bool wants_docker = text.starts_with(kDocker) || (is_plain && source.starts_with(kDocker));
  std::optional<ImageStore> store = wants_docker ? ImageStore::docker() : ImageStore::containers();
  if (!store && is_plain) store = ImageStore::docker();
  if (!store) throw util::Error("no engine is installed that could take " + text, "write oci-archive:FILE for a file");
  return *store;
}

}  // namespace

Destination::Destination(const std::string& text, const std::string& source, net::Settings network)
    : network_(std::move(network)), name_(without_transport(text)) {
  if (text.starts_with(kRegistry)) {
    require_push_access(reference_.emplace(tagged(name_)), network_);
  } else if (name_ != text || names_engine_image(text)) {
    reference_ = tagged(name_);
    store_ = store_for(text, source);
  } else {
    file_ = ImageFile::parse(text).checked_for_writing();
    if (file_->format == ImageFile::Format::docker_archive && !file_->name.empty()) tagged(file_->name);
    if (file_->format == ImageFile::Format::sif) sif_maker_ = engine::SifMaker::find();
  }
}

bool Destination::replaces(const std::string& name) const try {
  const std::string bare = without_transport(name);
  const std::string here = store_ ? store_->transport() + ":" : std::string(kRegistry);
  if (!reference_ || (bare != name && !name.starts_with(here))) return false;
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

void Destination::publish(const NewImage& image, const util::Path& scratch) const {
  if (reference_ && !store_) return push_image(image, *reference_, network_);
  ImageFile saved = file_ && !sif_maker_ ? *file_ : ImageFile{.name = store_ ? name_ : ""};
  saved.path = scratch / "image";
  save_image(image, saved);
  if (store_) store_->load(saved.path, name_);
  if (sif_maker_) sif_maker_->convert(saved, scratch / "image.sif");
  if (file_) file_->replace_with(sif_maker_ ? scratch / "image.sif" : saved.path, scratch);
}

}  // namespace gfxstack::image
