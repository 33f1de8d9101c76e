#include "base/util/value.hpp"

#include <gtest/gtest.h>

#include "base/util/error.hpp"

namespace gfxstack::util {
namespace {

TEST(Value, JsonSurvivesARoundTrip) {
  const std::string text = R"({"b":[1,-2,0.5,true,null],"a":{},"c":"x\n\u00e9"})";
  EXPECT_EQ(to_json(parse_json(text), false), text);
}

TEST(Value, JsonSpellsOutBytesThatAreNotUtf8) { EXPECT_EQ(to_json("a\xff"), R"("a\\xff")"); }

TEST(Value, DeepNestingIsRefused) {
  EXPECT_NO_THROW(parse_json(std::string(kMaxNesting, '[') + std::string(kMaxNesting, ']')));
  EXPECT_THROW(parse_json(std::string(100'000, '[')), FormatError);
  EXPECT_THROW(parse_msgpack(std::string(100'000, '\x91')), FormatError);
}

TEST(Value, AMissingKeyIsEmptyButAnotherKindIsAnError) {
  const Value document = parse_json(R"({"n":1})");
  EXPECT_EQ(document["absent"]["deeper"].string(), "");
  EXPECT_THROW(document["n"].string(), FormatError);
}

TEST(Value, StrayCharactersInTomlAreSyntaxErrors) {
  for (const char* text : {"\xce\xb1 = 1", "a = 1 \xc3\xa9", "\xe3\x81\x82", "[=]", "[[#"})
    EXPECT_THROW(parse_toml(text, "a.toml"), FormatError) << text;
}

TEST(Value, TomlKeepsOrderAndLines) {
  const Value document = parse_toml("z = 1\r\n\r\n[a]\r\nday = 2026-01-31\r\n", "spec");
  EXPECT_EQ(to_json(document, false), R"({"z":1,"a":{"day":"2026-01-31"}})");
  EXPECT_EQ(document["a"]["day"].line(), 4);
}

}  // namespace
}  // namespace gfxstack::util
