#include "domain/gpu/table.hpp"

#include <gmock/gmock.h>

namespace gfxstack::gpu {
namespace {

using ::testing::ElementsAre;

std::vector<std::string> ids(const std::string& list) { return target_ids(Table().resolve({list})); }

std::string refusal(const std::string& list) {
  try {
    ids(list);
  } catch (const util::Error& error) {
    return error.what() + (" / " + error.help());
  }
  return "accepted";
}

TEST(GpuNames, AreWrittenAsPeopleWriteThem) {
  for (const char* name : {"gfx1100", "GFX1100", "RX 7900 XTX", "7900xtx", "AMD Radeon RX 7900 XTX", " w7900 "})
    EXPECT_THAT(ids(name), ElementsAre("gfx1100")) << name;
  EXPECT_THAT(ids("strix-halo;MI300X, gfx942,"), ElementsAre("gfx1151", "gfx942"));
  EXPECT_THAT(ids("RDNA 4"), ElementsAre("gfx1200", "gfx1201"));
  EXPECT_THAT(ids("gfx9-4-generic"), ElementsAre("gfx942", "gfx950"));
  EXPECT_THAT(ids("mi250x:xnack+:sramecc-"), ElementsAre("gfx90a:sramecc-:xnack+"));
}

TEST(GpuNames, AreKnownAsToolsPrintThem) {
  const std::map<std::string, std::string> names{{"AMD Instinct MI300X OAM", "gfx942"},
                                                 {"AMD Instinct MI325X VF", "gfx942"},
                                                 {"AMD Instinct MI250X/MI250", "gfx90a"},
                                                 {"Ryzen AI Max+ 395", "gfx1151"},
                                                 {"AMD RYZEN AI MAX+ PRO 395 w/ Radeon 8060S", "gfx1151"},
                                                 {"AMD Ryzen AI 9 HX PRO 370", "gfx1150"},
                                                 {"AMD Radeon RX 7900 XTX (RADV NAVI31)", "gfx1100"},
                                                 {"Navi 32 [Radeon RX 7700 XT / 7800 XT]", "gfx1101"},
                                                 {"AMD Radeon PRO W7900 Dual Slot", "gfx1100"}};
  for (const auto& [name, target] : names) EXPECT_THAT(ids(name), ElementsAre(target)) << name;
  for (const char* name : {"GeForce GTX 680M", "AMD Radeon Graphics", "OAM"})
    EXPECT_NE(refusal(name), "accepted") << name;
}

TEST(GpuNames, EveryProductNamesOneProcessor) {
  const Table table;
  for (const Processor& processor : table.processors())
    for (const std::string& product : processor.products)
      EXPECT_THAT(target_ids(table.resolve({product})), ElementsAre(processor.name)) << product;
}

TEST(GpuNames, ABadOneGetsAWayOut) {
  EXPECT_EQ(refusal("mi3000x"), "unknown GPU 'mi3000x' / did you mean MI300X, MI300 or MI300A?");
  EXPECT_EQ(refusal("Pulse RX 7900 XTX"), "unknown GPU 'Pulse RX 7900 XTX' / did you mean RX 7900 XTX?");
  EXPECT_EQ(refusal("1031"), "unknown GPU '1031' / did you mean gfx1031?");
  EXPECT_NE(refusal("7900").find("RX 7900 XT"), std::string::npos);
  EXPECT_NE(refusal("0").find("HIP_VISIBLE_DEVICES"), std::string::npos);
  EXPECT_EQ(refusal("gfx90a gfx942"), "unknown GPU 'gfx90a gfx942' / separate GPUs with commas or semicolons");
  EXPECT_EQ(refusal("gfx1100:xnack+"), "gfx1100 has no xnack feature / write gfx1100 alone");
  EXPECT_EQ(refusal("gfx90a:xnack"),
            "cannot read the GPU name 'gfx90a:xnack' / features are written as in gfx90a:sramecc+:xnack-");
  EXPECT_THAT(refusal(" , "), ::testing::StartsWith("the list of GPUs is empty"));
}

}  // namespace
}  // namespace gfxstack::gpu
