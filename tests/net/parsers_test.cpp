#include <gtest/gtest.h>

#include "base/net/challenge.hpp"
#include "base/net/url.hpp"
#include "base/util/error.hpp"

namespace gfxstack::net {
namespace {

TEST(Challenge, CommasPartBothChallengesAndParameters) {
  const auto found = parse_challenges(R"(BEARER Realm="https://a/t",scope="r:a:pull,push" , note="\"", Basic realm=b)");
  ASSERT_EQ(found.size(), 2U);
  EXPECT_EQ(found[0].scheme, "bearer");
  EXPECT_EQ(found[0].parameter("realm"), "https://a/t");
  EXPECT_EQ(found[0].parameter("scope"), "r:a:pull,push");
  EXPECT_EQ(found[0].parameter("note"), "\"");
  EXPECT_EQ(found[1].scheme, "basic");
  EXPECT_EQ(found[1].parameter("realm"), "b");
}

TEST(Url, AnOriginHasOneSpelling) {
  EXPECT_EQ(Url::parse("HTTPS://Hub.Example:443?a=b#c").text(), "https://hub.example/?a=b");
  EXPECT_EQ(Url::parse("http://[::1]:443/a").origin(), "http://[::1]:443");
}

TEST(Url, RefusesWhatCouldHideTheHost) {
  for (const char* text : {"file:///etc", "a.example/b", "https://a@b/", "https://a\\b/", "https://a:0/", "https:///a",
                           "https://a/b\r\nc", "https://%61/"})
    EXPECT_THROW(Url::parse(text), util::FormatError) << text;
}

TEST(Url, LoopbackIsAnAddressNotAPrefix) {
  for (const std::string host : {"localhost", "127.0.0.1:5000", "127.8.9.1", "[::1]"})
    EXPECT_TRUE(Url::parse("http://" + host).is_loopback()) << host;
  for (const std::string host : {"127.0.0.1.example", "localhost.example", "128.0.0.1"})
    EXPECT_FALSE(Url::parse("http://" + host).is_loopback()) << host;
}

}  // namespace
}  // namespace gfxstack::net
