#include "inputs/engine/location.hpp"

#include <array>
#include <utility>

#include "inputs/engine/kind.hpp"

namespace gfxstack::engine {
namespace {

constexpr std::array<std::pair<Transport, std::string_view>, 8> kPrefixes{{
    {Transport::registry, "docker://"},
    {Transport::docker, "docker-daemon:"},
    {Transport::containers, "containers-storage:"},
    {Transport::docker_archive, "docker-archive:"},
    {Transport::oci_archive, "oci-archive:"},
    {Transport::oci_layout, "oci:"},
    {Transport::sif, "sif:"},
    {Transport::skopeo_folder, "dir:"},
}};

}  // namespace

Transport transport_of(std::string_view engine) {
  return kind_of(engine) == Kind::docker ? Transport::docker : Transport::containers;
}

Location Location::parse(std::string_view text) {
  for (const auto& [transport, prefix] : kPrefixes)
    if (text.starts_with(prefix)) return {transport, std::string(text.substr(prefix.size()))};
  return {Transport::none, std::string(text)};
}

std::string Location::text() const {
  for (const auto& [each, prefix] : kPrefixes)
    if (each == transport) return std::string(prefix) + name;
  return name;
}

}  // namespace gfxstack::engine
