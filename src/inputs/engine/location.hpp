#pragma once

// Where an image is, as skopeo writes it: TRANSPORT:NAME.

#include <cstdint>
#include <string>
#include <string_view>

namespace gfxstack::engine {

enum class Transport : std::uint8_t {
  none,
  registry,
  docker,
  containers,  // Podman's and Buildah's store
  docker_archive,
  oci_archive,
  oci_layout,
  sif,
  skopeo_folder,  // known only to be refused
};

// That of the store in which this engine keeps its images.
Transport transport_of(std::string_view engine);

struct Location {
  Transport transport = Transport::none;
  std::string name;  // all that follows the transport

  static Location parse(std::string_view text);
  std::string text() const;

  bool is_in_engine() const { return transport == Transport::docker || transport == Transport::containers; }
  // An archive or a layout.
  bool is_saved_image() const {
    return transport == Transport::docker_archive || transport == Transport::oci_archive ||
           transport == Transport::oci_layout;
  }
  bool is_file() const { return is_saved_image() || transport == Transport::sif; }
};

}  // namespace gfxstack::engine
