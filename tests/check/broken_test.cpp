#include <gmock/gmock.h>

#include "check/example.hpp"
#include "commands/check/review.hpp"
#include "commands/check/rule.hpp"

namespace gfxstack::check {
namespace {

const std::string kUnloadable = "gpu gfx942\n/usr/lib/libc.so.6 elf\n/opt/libops.so code=gfx942 needs=libgone.so.1\n";

TEST(Broken, NoRulesErrorLeavesAGpuCovered) {
  for (const Rule* rule : rules()) {
    const report::CheckReport report = judge_example("gpu gfx942\n/opt/good code=gfx942\n" + std::string(rule->bad));
    if (!report::fails(report.findings)) continue;
    const bool is_served = std::ranges::all_of(
        report.gpus, [](const report::GpuVerdict& gpu) { return gpu.verdict() >= report::Support::partial; });
    EXPECT_EQ(is_served, rule->properties.effect == Effect::breaks_policy) << rule->id;
  }
}

TEST(Broken, WorseVerdictsComeFirst) {
  EXPECT_EQ(verdict_of(kUnloadable), "broken");
  EXPECT_EQ(verdict_of(kUnloadable + "/opt/other code=gfx942|gfx906"), "broken");
  EXPECT_EQ(verdict_of(kUnloadable + "/opt/other damaged"), "unknown");
  EXPECT_EQ(verdict_of(kUnloadable + "/opt/other code=gfx906"), "missing");
}

TEST(Broken, AnIgnoreLiftsItAndABaselineDoesNot) {
  report::CheckReport ignored = judge_example(kUnloadable);
  review({.ignores = {{.rule = "library-not-found", .reason = "the host has it"}}}, ignored);
  EXPECT_EQ(ignored.gpus[0].verdict(), report::Support::covered);

  report::CheckReport known = judge_example(kUnloadable);
  review({.baseline = known}, known);
  EXPECT_FALSE(report::fails(known.findings));
  EXPECT_EQ(known.gpus[0].verdict(), report::Support::broken);
}

// Returns each missing library, and whether `build` would excuse it as the base's.
std::vector<std::string> standings_over_base(const std::string& own_steps) {
  std::vector<std::string> standings;
  const std::string base =
      kUnloadable + "/opt/libfine.so code=gfx942 needs=libthere.so\n/lib2/libthere.so elf\nenv LD_LIBRARY_PATH=/lib2\n";
  for (const Finding& finding : judge_example(base + "end-of-base\n" + own_steps).findings)
    if (finding.rule == "library-not-found")
      standings.push_back(finding.subjects.at(0) + (finding.inherited ? " inherited" : " own"));
  return standings;
}

TEST(Inherited, OnlyWhatTheBaseHasByItselfIsExcused) {
  using ::testing::UnorderedElementsAre;
  EXPECT_THAT(standings_over_base("/own"), UnorderedElementsAre("libgone.so.1 inherited"));
  EXPECT_THAT(standings_over_base("/lib2/.wh.libthere.so"),
              UnorderedElementsAre("libgone.so.1 inherited", "libthere.so own"));
  EXPECT_THAT(standings_over_base("env LD_LIBRARY_PATH="),
              UnorderedElementsAre("libgone.so.1 inherited", "libthere.so own"));
  EXPECT_THAT(standings_over_base("/opt/libown.so code=gfx942 needs=libgone.so.1"),
              UnorderedElementsAre("libgone.so.1 own"));
}

TEST(Inherited, AGapOrDamageInTheBaseStaysAnError) {
  for (const char* file : {"/opt/other code=gfx906", "/opt/other damaged"})
    EXPECT_TRUE(report::fails(
        judge_example("gpu gfx942\n/opt/good code=gfx942\n" + std::string(file) + "\nend-of-base\n/own").findings))
        << file;
}

}  // namespace
}  // namespace gfxstack::check
