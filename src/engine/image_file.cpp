#include "engine/image_file.hpp"

#include <array>

#include "engine/location.hpp"
#include "util/error.hpp"
#include "util/text.hpp"
#include "util/value.hpp"

namespace gfxstack::engine {
namespace {

namespace fs = std::filesystem;

// In the order of ImageFile::Format.
constexpr std::array kTransports{Transport::docker_archive, Transport::oci_archive, Transport::oci_layout,
                                 Transport::sif};

bool holds_one_image_at_most(const util::Path& folder) {
  for (const fs::directory_entry& entry : fs::directory_iterator(folder)) {
    const util::Path name = entry.path().filename();
    if (name != "oci-layout" && name != "index.json" && name != "blobs") return false;
  }
  return fs::is_empty(folder) ||
         (fs::exists(folder / "index.json") &&
          util::parse_json(util::read_file(folder / "index.json"))["manifests"].array().size() < 2);
}

}  // namespace

ImageFile ImageFile::parse(std::string_view text) {
  ImageFile file{.path = text};
  if (file.path.extension() == ".sif") file.format = Format::sif;
  const auto [transport, rest] = Location::parse(text);
  for (std::size_t index = 0; index < kTransports.size(); ++index) {
    if (transport != kTransports[index]) continue;
    const std::size_t colon = rest.find(':');
    file = {.format = static_cast<Format>(index), .path = rest.substr(0, colon)};
    if (colon != std::string::npos) file.name = rest.substr(colon + 1);
  }
  const bool is_misnamed = file.format == Format::sif ? !file.name.empty() : file.path.extension() == ".sif";
  if (file.path.empty() || util::contains(file.path.string(), ":") || is_misnamed) {
    throw util::Error("saving an image to '" + std::string(text) + "' is not supported",
                      "write docker-archive:FILE, oci-archive:FILE, oci:DIR, sif:FILE, docker://HOST/NAME:TAG, or a "
                      "file's path with no colon");
  }
  return file;
}

std::string ImageFile::location() const {
  return Location{kTransports.at(static_cast<std::size_t>(format)), path}.text();
}

ImageFile ImageFile::checked_for_writing() const {
  const std::string given = path.string();
  const bool is_layout = format == Format::oci_layout;
  if (!is_layout && !path.has_filename()) throw util::Error(given + " is a folder", "write oci:" + given);
  ImageFile file = *this;
  file.path = fs::weakly_canonical(fs::absolute(path));
  if (!file.path.has_filename()) file.path = file.path.parent_path();
  if (util::contains(file.path.string(), ":"))
    throw util::Error("cannot save to " + file.path.string(), "engines cannot write to a path that has a colon");
  if (!fs::exists(file.path)) return file;
  if (is_layout && !(fs::is_directory(file.path) && holds_one_image_at_most(file.path)))
    throw util::Error(given + " exists, and is not an OCI layout of one image", "name a new or empty folder");
  if (!is_layout && !fs::is_regular_file(file.path))
    throw util::Error(given + " exists, and is not a file", "name a file, or write oci:DIR for a folder");
  return file;
}

void ImageFile::replace_with(const util::Path& made, const util::Path& scratch) const {
  util::throw_if_interrupted();
  // Only a file can be renamed over what is there.
  if (fs::is_directory(path)) fs::rename(path, scratch / "replaced");
  fs::rename(made, path);
}

}  // namespace gfxstack::engine
