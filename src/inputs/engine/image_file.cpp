#include "inputs/engine/image_file.hpp"

#include <array>

#include "base/util/error.hpp"
#include "base/util/output_file.hpp"
#include "base/util/text.hpp"
#include "inputs/engine/location.hpp"
#include "inputs/engine/oci_layout.hpp"

namespace gfxstack::engine {
namespace {

namespace fs = std::filesystem;

// In the order of ImageFile::Format.
constexpr std::array kTransports{Transport::docker_archive, Transport::oci_archive, Transport::oci_layout,
                                 Transport::sif};

}  // namespace

bool names_archive(const util::Path& path) {
  return util::matches_any({".gz", ".tgz", ".zst", ".tzst", ".xz", ".txz", ".bz2", ".zip", ".deb", ".rpm", ".conda",
                            ".whl", ".squashfs", ".sqsh", ".sqfs", ".simg"},
                           util::lower(path.extension().string()));
}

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
  if (file.format != Format::oci_layout &&
      (names_archive(file.path) ||
       util::matches_any({"*.so", "*.so.[0-9]*", "*.toml", "*.lock", "*.json", "*.html", "*.sarif"},
                         file.path.filename().string())))
    throw util::Error("the image would be written as " +
                          std::string(file.format == Format::sif ? "a SIF" : "a plain tar archive") +
                          ", which the name " + file.path.filename().string() + " does not say",
                      "end the name in .tar or .sif; a wheel becomes a wheel, and a library a library");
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
  file.path = util::real_path(path);
  if (util::contains(file.path.string(), ":"))
    throw util::Error("cannot save to " + file.path.string(), "engines cannot write to a path that has a colon");
  if (!fs::exists(file.path)) return file;
  if (is_layout && !(fs::is_directory(file.path) && (fs::is_empty(file.path) || is_oci_layout(file.path))))
    throw util::Error(given + " exists, and is not an OCI layout", "name a layout, or a new or empty folder");
  if (!is_layout && !fs::is_regular_file(file.path))
    throw util::Error(given + " exists, and is not a file", "name a file, or write oci:DIR for a folder");
  return file;
}

void ImageFile::replace_with(const util::Path& made) const {
  if (format != Format::oci_layout) return util::replace_file(made, path);
  const util::FolderLock lock(path.parent_path());
  is_oci_layout(path) ? merge_layouts(made, path) : util::replace_file(made, path);
}

}  // namespace gfxstack::engine
