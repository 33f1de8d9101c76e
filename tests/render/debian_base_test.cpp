#include "commands/render/debian_base.hpp"
#include "base/util/output_file.hpp"

#include <gmock/gmock.h>

namespace gfxstack::render {
namespace {

using ::testing::Contains;
using ::testing::ElementsAre;

std::string mirror_of(const std::string& targets) { return AptSettings::parse(targets, "").mirror; }

TEST(AptSettings, PicksDebiansOwnArchiveAmongTheSources) {
  const AptSettings settings = AptSettings::parse(
      "Vendor|Vendor|https://vendor.test/debian/|bookworm\n"
      "Debian|Debian-Security|http://mirror.test/security/|bookworm-security\n"
      "Debian|Debian|http://mirror.test/main/|bookworm\n",
      "Acquire::Check-Date \"false\";\nAcquire::http::Proxy \"http://proxy.test\";\n");
  EXPECT_EQ(settings.mirror, "http://mirror.test/main");
  EXPECT_EQ(settings.security_mirror, "http://mirror.test/security");
  EXPECT_THAT(settings.options, ElementsAre("Acquire::Check-Date \"false\""));
}

TEST(AptSettings, GoesByTheAddressBeforeTheFirstUpdate) {
  EXPECT_EQ(mirror_of("$(ORIGIN)|$(LABEL)|https://vendor.test/linux/debian/|bookworm\n"
                      "$(ORIGIN)|$(LABEL)|http://mirror.test/debian/|bookworm"),
            "http://mirror.test/debian");
}

TEST(AptSettings, FollowsAListOfMirrors) {
  const util::ScratchFolder scratch;
  const util::Path list = scratch.path() / "debian.list";
  util::write_file(list, "# nearest first\nhttps://mirror.test/debian\tpriority:1\n");
  EXPECT_EQ(mirror_of("Debian|Debian|mirror+file:" + list.string() + "/|trixie"), "https://mirror.test/debian");
}

TEST(AptSettings, HasNoMirrorThatAnImageCouldNotOrMustNotUse) {
  EXPECT_EQ(mirror_of("Ubuntu|Ubuntu|http://mirror.test/ubuntu/|noble"), "");
  EXPECT_EQ(mirror_of("Debian|Debian|file:/srv/debian/|trixie"), "");
  EXPECT_EQ(mirror_of("Debian|Debian|http://user:secret@mirror.test/debian/|trixie"), "");
}

TEST(DebianBase, UsesTheMirrorsThatTheSuiteHas) {
  const AptSettings apt{.mirror = "http://mirror.test/main", .security_mirror = "http://mirror.test/security"};
  EXPECT_THAT(DebianBase({.name = "trixie"}, apt).command("a.tar"),
              Contains("deb http://mirror.test/security trixie-security main"));
  EXPECT_EQ(DebianBase({.name = "sid"}, apt).command("a.tar").back(), "deb http://mirror.test/main sid main");
  EXPECT_EQ(DebianBase({.name = "trixie"}, {}).command("a.tar").back(), "a.tar");
  EXPECT_NE(DebianBase({.name = "trixie"}, apt).cache_name(), DebianBase({.name = "trixie"}, {}).cache_name());
}

}  // namespace
}  // namespace gfxstack::render
