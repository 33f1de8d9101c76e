#include "inputs/image/reference.hpp"

#include <gtest/gtest.h>

#include "base/util/error.hpp"

namespace gfxstack::image {
namespace {

const std::string kDigest = "sha256:" + std::string(64, 'a');

std::string in_full(const std::string& text) { return Reference::parse(text).text(); }

TEST(Reference, FillsInTheDefaultsOfDockerHub) {
  EXPECT_EQ(in_full("ubuntu"), "docker.io/library/ubuntu:latest");
  EXPECT_EQ(in_full("rocm/pytorch:rocm7.2_Py3.12"), "docker.io/rocm/pytorch:rocm7.2_Py3.12");
  EXPECT_EQ(in_full("index.docker.io/ubuntu"), "docker.io/library/ubuntu:latest");
  EXPECT_EQ(in_full("localhost:5000"), "docker.io/library/localhost:5000");
  EXPECT_EQ(Reference::parse("ubuntu").host(), "registry-1.docker.io");
}

TEST(Reference, TellsAHostFromANamespace) {
  EXPECT_EQ(in_full("localhost/a"), "localhost/a:latest");
  EXPECT_EQ(in_full("site:5000/a__b/c--d"), "site:5000/a__b/c--d:latest");
  EXPECT_EQ(in_full("[::1]:5000/a:1"), "[::1]:5000/a:1");
  EXPECT_EQ(in_full("Hub.Example/a@" + kDigest), "hub.example/a@" + kDigest);
  EXPECT_EQ(in_full("hub.example/a:1@" + kDigest), "hub.example/a:1@" + kDigest);
}

TEST(Reference, RefusesWhatTheGrammarDoesNotAllow) {
  for (const char* text : {"", "Ubuntu", "a:", "a:-1", "a//b", "a/", "a..b", "a___b", "h.example/../b", "a@sha256:12",
                           "h.example:x/a", "h.example?/a", "h.example#/a", "a b"})
    EXPECT_THROW(Reference::parse(text), util::FormatError) << text;
  EXPECT_THROW(Reference::parse("a:" + std::string(129, 't')), util::FormatError);
  EXPECT_THROW(Reference::parse(std::string(256, 'a')), util::FormatError);
}

TEST(Reference, AMistypedPathIsNotTakenForAnImage) {
  for (const char* name : {"/opt/a", "./a", "../a", "~/a", "a/", "llm.tar", "dist/a-1-py3-none-any.whl", "liba.so",
                           "lib/liba.so.1", "llm.sif", "a.tar.gz", "README", "https://h.example/a"})
    EXPECT_TRUE(looks_like_path(name)) << name;
  for (const char* name : {"llm", "llm:1.0", "rocm/pytorch", "hub.example.co/a", "localhost:5000/a"})
    EXPECT_FALSE(looks_like_path(name)) << name;
  EXPECT_FALSE(looks_like_path(kDigest));
}

}  // namespace
}  // namespace gfxstack::image
