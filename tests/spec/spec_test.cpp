#include "inputs/spec/spec.hpp"

#include <gmock/gmock.h>

#include "inputs/spec/names.hpp"

namespace gfxstack::spec {
namespace {

using ::testing::AllOf;
using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::Not;
using ::testing::Pair;
using ::testing::StartsWith;

// What follows starts on line 5.
constexpr std::string_view kStart = "schema = 1\nname = 'app'\ngpus = ['MI250X']\nbase.debian = 'trixie'\n";

Spec parsed(const std::string& text, const std::vector<std::string>& gpus = {}) {
  return parse(text, "s.toml", data::DataFiles(), {.gpus = gpus});
}

std::string refusal_of_whole(const std::string& text) {
  try {
    parsed(text);
  } catch (const util::Error& error) {
    return error.what() + (" / " + error.help());
  }
  return "accepted";
}

std::string refusal(const std::string& rest) { return refusal_of_whole(std::string(kStart) + rest); }
std::string component_refusal(const std::string& keys) { return refusal("[components.a]\npath = 'a'\n" + keys); }

TEST(Spec, ReadsComponentsInTheOrderWritten) {
  const Spec spec = parsed(std::string(kStart) + R"(
    system.packages = ["tree=2.1.0-1"]
    components.z = { path = "./z/", build = "cmake", args = ["-DA=b c"], env.B = "1", prefix = "/opt/z/" }
    components.a = { path = "..", script = "true", build_packages = ["g++"] }
  )");
  EXPECT_THAT(gpu::target_ids(spec.gpus), ElementsAre("gfx90a"));
  EXPECT_THAT(spec.system_packages, ElementsAre("tree=2.1.0-1"));
  ASSERT_EQ(spec.components.size(), 2);
  const Component& z = spec.components[0];
  EXPECT_EQ(z.path, "z");
  EXPECT_EQ(z.build, BuildKind::cmake);
  EXPECT_THAT(z.args, ElementsAre("-DA=b c"));
  EXPECT_THAT(z.env, ElementsAre(Pair("B", "1")));
  EXPECT_EQ(z.prefix, "/opt/z");
  EXPECT_EQ(spec.components[1].build, BuildKind::script);
  EXPECT_EQ(spec.components[1].prefix, "/usr/local");
}

TEST(Spec, KeepsAnUnquotedVersionAsWritten) {
  const Spec spec = parsed(std::string(kStart) + "rocm.version = 7.10 # not 7.1\npython = { version = 3.10 }");
  EXPECT_EQ(spec.rocm_version, "7.10");
  EXPECT_EQ(spec.python->version, "3.10");
  EXPECT_THAT(refusal("rocm.version = 7"), HasSubstr("write a version such as"));
  EXPECT_THAT(refusal("python.version = '3.12.1'"), HasSubstr("name a series"));
}

TEST(Spec, LaysAVariantOverItself) {
  const std::string text = std::string(kStart) + R"(
    image = { env = { A = "1", B = "1" }, cmd = ["a", "b"] }
    variants.v = { base.image = "other", image = { env.B = "2", cmd = ["c"] } })";
  const Spec spec = parse(text, "s.toml", data::DataFiles(), {.variant = "v"});
  EXPECT_EQ(spec.base, (Base{.image = "other"}));
  EXPECT_THAT(spec.image.env, ElementsAre(Pair("A", "1"), Pair("B", "2")));
  EXPECT_THAT(*spec.image.cmd, ElementsAre("c"));
  EXPECT_THAT(refusal("variants.v.pyton = 1"), StartsWith("s.toml:5: unknown key 'variants.v.pyton'"));
}

TEST(Spec, TakesLoginsOutOfAddresses) {
  const Spec spec = parsed(std::string(kStart) + R"(
    python = { index = "https://me:p@ss@host.test:8443/simple/", packages = ["a @ git+https://${T}@git.test/a@v1"] })");
  EXPECT_EQ(spec.python->index, "https://host.test:8443/simple");
  EXPECT_THAT(spec.python->packages, ElementsAre("a @ git+https://git.test/a@v1"));
  ASSERT_EQ(spec.logins.size(), 2);
  EXPECT_EQ(spec.logins[0].user_info, "me:p@ss");
  EXPECT_EQ(spec.logins[1].origin, "https://git.test");
  for (const char* address : {"https://host.test/a?token=secret", "https://me:secret/x@host.test/a"})
    EXPECT_THAT(refusal(std::string("python.index = '") + address + "'"),
                AllOf(StartsWith("s.toml:5: python.index"), Not(HasSubstr("=secret")), Not(HasSubstr(":secret"))));
}

TEST(Spec, RefusesRequirementsThatCouldBecomeOptions) {
  for (const char* line : {"--pre", "-r other.txt", "a --hash=x", "a\\nb", "a==${X}", "a # b", "./folder", "",
                           "a @ git+ssh://git@host.test/a", "a @ https://host.test/$(id).whl"})
    EXPECT_THAT(refusal(std::string("python.packages = [\"") + line + "\"]"), StartsWith("s.toml:5: ")) << line;
}

TEST(Spec, NamesAMisspeltKeyOrChoiceWithItsLine) {
  EXPECT_EQ(refusal("\nsytem.packages = []"), "s.toml:6: unknown key 'sytem' / did you mean 'system'?");
  EXPECT_EQ(component_refusal("scirpt = 'x'"), "s.toml:7: unknown key 'components.a.scirpt' / did you mean 'script'?");
  EXPECT_EQ(refusal("rocm.zzzzzzz = 1"),
            "s.toml:5: unknown key 'rocm.zzzzzzz' / expected from, version, packages or mirror");
  EXPECT_EQ(component_refusal("build = 'cmak'"),
            "s.toml:7: components.a.build cannot be 'cmak' / did you mean 'cmake'?");
}

TEST(Spec, NamesAnUnknownGpuWithItsLine) {
  const std::string message = refusal_of_whole("schema = 1\nname = 'a'\ngpus = [\n'gfx90a',\n'mi300z']");
  EXPECT_THAT(message, StartsWith("s.toml:5: "));
  EXPECT_THAT(message, HasSubstr("MI300X"));
}

TEST(Spec, IsNeverSilentAboutWhatItCannotDo) {
  EXPECT_THAT(refusal("image.slim = 'most'"), HasSubstr(R"("all" or "run-time")"));
  EXPECT_THAT(component_refusal("build = 'make'\nscript = 'x'"), HasSubstr("script has no effect"));
  EXPECT_THAT(component_refusal("script = 'x'\nargs = []"), HasSubstr("args has no effect"));
  EXPECT_THAT(refusal_of_whole("schema = 2\nnew_key = 1"), HasSubstr("schema must be 1"));
}

TEST(Spec, SaysWhatIsMissingOrOfTheWrongKind) {
  EXPECT_THAT(refusal_of_whole(""), StartsWith("s.toml: schema is missing"));
  EXPECT_THAT(component_refusal(""), StartsWith("s.toml:5: components.a.build is missing"));
  EXPECT_THAT(refusal("base.image = 'a'"), HasSubstr("exactly one of debian and image"));
  EXPECT_THAT(refusal("system.packages = 'tree'"), StartsWith("s.toml:5: system.packages must be a list, not text"));
  EXPECT_THAT(refusal("components.a = 1"), HasSubstr("must be a table"));
  EXPECT_THAT(component_refusal("script = 'x'\nenv.A = 1"), HasSubstr("must be text, not a whole number / put it in"));
  EXPECT_THAT(refusal_of_whole("\xff\xfes"), HasSubstr("UTF-16"));
}

TEST(Spec, RefusesValuesThatCouldBecomeInstructions) {
  EXPECT_THAT(refusal("system.packages = ['a; b']"), HasSubstr("cannot be 'a; b'"));
  EXPECT_THAT(refusal("system.packages = ['--yes']"), HasSubstr("cannot be"));
  EXPECT_THAT(refusal("components.'a b'.path = 'a'"), HasSubstr("cannot be named"));
  for (const char* keys : {R"(env.A = "b\nRUN c")", R"(args = ["b\rc"])", "env.'A B' = 'c'", "prefix = '/a $b'",
                           "prefix = 'opt'", "prefix = '/'", "prefix = '/opt/../src'", R"(prepare = "\u0000")"})
    EXPECT_THAT(component_refusal(std::string("build = 'make'\n") + keys), StartsWith("s.toml:8: ")) << keys;
  for (const char* key : {R"(env.A = "b\nRUN c")", R"(labels.a = "b\nRUN c")", "labels.'a b' = 'c'", "user = 'a;b'",
                          "workdir = '/$a'", "files.'/$a' = 'b'", "remove = ['/*']", "labels.'gfxstack.gpus' = 'a'"})
    EXPECT_THAT(refusal(std::string("image.") + key), StartsWith("s.toml:5: ")) << key;
}

TEST(Names, FollowTheGrammarOfImageReferences) {
  for (const char* name : {"a", "a:1.0_B", "org/a-b", "localhost:5000/a", "host.test:5000/a/b:c"})
    EXPECT_TRUE(is_image_name(name)) << name;
  for (const char* name : {"", "A", "a:", "a//b", "/a", "-a", "a..b", "a b", "a:b/c", "a:$b"})
    EXPECT_FALSE(is_image_name(name)) << name;
  EXPECT_TRUE(is_image_reference("a@sha256:" + std::string(64, 'f')));
  EXPECT_FALSE(is_image_reference("a@sha256:f"));
}

}  // namespace
}  // namespace gfxstack::spec
