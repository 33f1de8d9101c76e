// A SIF file or a SquashFS and the files in it, or else a script of variables.

#include "inputs/image/sif.hpp"
#include "inputs/image/squashed_image.hpp"
#include "inputs/image/squashfs.hpp"

extern "C" int LLVMFuzzerTestOneInput(const char* data, std::size_t size) try {
  using namespace gfxstack;
  const util::Bytes bytes(data, size);
  if (!image::starts_sif(bytes) && !image::starts_squashfs(bytes)) {
    std::map<std::string, std::string> environment;
    image::apply_environment_script(bytes, environment);
    return 0;
  }
  util::File file = util::File::unlinked();
  file.write(bytes);
  image::Meter meter{0};
  const auto read = [](const image::Entry& /*entry*/, const util::Content* content) {
    if (content != nullptr) content->input.read(util::kMiB);
  };
  image::open_squashed_image(std::move(file)).layers.front().read(read, meter);
  return 0;
} catch (const gfxstack::util::Error&) {
  return 0;
}
