#pragma once

#include <string>
#include <string_view>

namespace gfxstack::image {

inline constexpr std::string_view kDockerHub = "docker.io";

// [HOST[:PORT]/]REPOSITORY[:TAG][@DIGEST], with the defaults filled in: "ubuntu" is docker.io/library/ubuntu:latest.
// Every part is safe in a URL.
struct Reference {
  std::string registry;
  std::string repository;
  std::string tag;     // empty only beside a digest
  std::string digest;  // which wins over the tag

  // Throws FormatError.
  static Reference parse(std::string_view text);

  // Where the registry is served, which for Docker Hub is not its name.
  std::string host() const { return registry == kDockerHub ? "registry-1.docker.io" : registry; }
  std::string text() const;
};

// Whether a name that is no file was meant as one all the same. If so, no engine or registry is asked about it.
bool looks_like_path(std::string_view name);

// An engine's own name for an image, in full.
bool is_image_id(std::string_view name);

}  // namespace gfxstack::image
