#include "inputs/engine/location.hpp"

#include <gtest/gtest.h>

namespace gfxstack::engine {
namespace {

TEST(Location, SplitsOffOneTransportAndPutsItBack) {
  const std::vector<std::tuple<std::string, Transport, std::string>> cases{
      {"docker://host:5000/a:1", Transport::registry, "host:5000/a:1"},
      {"docker-daemon:a:1", Transport::docker, "a:1"},
      {"containers-storage:[vfs@/x]a", Transport::containers, "[vfs@/x]a"},
      {"docker-archive:a.tar:b:1", Transport::docker_archive, "a.tar:b:1"},
      {"oci-archive:oci:a", Transport::oci_archive, "oci:a"},
      {"oci:", Transport::oci_layout, ""},
      {"sif:a", Transport::sif, "a"},
      {"dir:a", Transport::skopeo_folder, "a"},
      {"docker:27", Transport::none, "docker:27"},
      {"./oci:a", Transport::none, "./oci:a"},
      {"", Transport::none, ""},
  };
  for (const auto& [text, transport, name] : cases) {
    const Location location = Location::parse(text);
    EXPECT_EQ(location.transport, transport) << text;
    EXPECT_EQ(location.name, name);
    EXPECT_EQ(location.text(), text);
  }
}

}  // namespace
}  // namespace gfxstack::engine
