#pragma once

// An image saved as files: an OCI layout (index.json and blobs/), or what `docker save` writes (manifest.json).
// Docker 25 and later write both at once.

#include <optional>
#include <string>

#include "base/util/file.hpp"
#include "inputs/image/manifest.hpp"
#include "inputs/image/pipeline.hpp"

namespace gfxstack::image {

// The files of a folder or of a tar archive, by their path within it.
class Members {
 public:
  virtual ~Members() = default;
  virtual std::optional<std::string> document(const std::string& name) = 0;
  // `size` is what the manifest says, if it does.
  virtual Layer layer(const std::string& name, const std::string& digest, DigestOf digest_of,
                      std::optional<std::uint64_t> size) = 0;
};

enum class SavedFormat { either, oci, docker };

// Sets `source` to "oci" or "docker".
Artifact read_saved_image(Members& members, SavedFormat format, const Choice& choice);

std::unique_ptr<Members> members_of_folder(const util::Path& folder);
std::unique_ptr<Members> members_of_tar(const util::SourcePtr& tar, const std::string& identity);

// The digest that a member of this name had before, or nothing. It is verified.
using DigestGuess = std::function<std::string(const std::string& name)>;

// Hands each layer to the sink as it goes by. `reopen`, if not empty, gives the stored stream once more.
std::unique_ptr<Members> members_of_stream(Pipeline& tar, const Opener& reopen, LayerSink& sink,
                                           const DigestGuess& guess = {});

// Judges by the names of the first members, in the start of a tar stream.
bool starts_saved_image(util::Bytes tar_head);

// Without "./", ".." and doubled slashes, and with no slash in front.
std::string member_name(std::string_view path);

// The digest in a name such as blobs/sha256/9f86..., or nothing.
std::string digest_in_name(std::string_view name);

}  // namespace gfxstack::image
