#include "engine/image_file.hpp"

#include <array>

#include "util/error.hpp"
#include "util/text.hpp"

namespace gfxstack::engine {
namespace {

// In the order of ImageFile::Format.
constexpr std::array<std::string_view, 4> kTransports{"docker-archive:", "oci-archive:", "oci:", "sif:"};

}  // namespace

ImageFile ImageFile::parse(std::string_view text) {
  ImageFile file{.path = text};
  if (file.path.extension() == ".sif") file.format = Format::sif;
  for (std::size_t index = 0; index < kTransports.size(); ++index) {
    if (!text.starts_with(kTransports[index])) continue;
    const std::string_view rest = text.substr(kTransports[index].size());
    const std::size_t colon = rest.find(':');
    file = {.format = static_cast<Format>(index), .path = rest.substr(0, colon)};
    if (colon != std::string_view::npos) file.name = rest.substr(colon + 1);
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
  return std::string(kTransports.at(static_cast<std::size_t>(format))) + path.string();
}

}  // namespace gfxstack::engine
