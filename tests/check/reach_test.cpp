#include <gmock/gmock.h>

#include "check/example.hpp"

namespace gfxstack::check {
namespace {

// The image serves gfx942, but for what the rest of the example adds.
std::string verdict_with(const std::string& rest) {
  return verdict_of("gpu gfx942\n/usr/lib/libgood.so code=gfx942\n/src/build/CMakeCache.txt\n" + rest);
}

const std::string kServer = "/src/build/bin/server program code=gfx906\n";
const std::string kPlugin = "/src/build/bin/libbackend.so code=gfx906\n";

TEST(Reach, ABuildTreeThatNothingReachesDoesNotCount) {
  EXPECT_EQ(verdict_with(kServer + kPlugin + "command /usr/bin/other"), "covered");
}

TEST(Reach, TheCommandCountsHoweverItNamesTheProgram) {
  for (const char* command :
       {"/src/build/bin/server", "tini -- /src/build/bin/server", "sh -c cd /src/build&&bin/server", "/link"})
    EXPECT_EQ(verdict_with(kServer + "/link link=/src/build/bin/server\ncommand " + command), "missing") << command;
}

TEST(Reach, AScriptThatStartsTheContainerIsFollowed) {
  const auto started_by = [](const std::string& script) {
    return verdict_with(
        kServer +
        "env APP=/src\ncommand /start.sh\n/src/run.sh text=exec $(dirname \"$0\")/build/bin/server\n/start.sh text=" +
        script);
  };
  for (const char* script : {"exec /src/build/bin/server \"$@\"", "\"${APP}/build/bin/server\"", "bash /src/run.sh",
                             "cd /src\\ncd build\\n./bin/server", "PATH=/src/build/bin:$PATH"})
    EXPECT_EQ(started_by(script), "missing") << script;
  EXPECT_EQ(started_by("# /src/build/bin/server\\nexec /start.sh"), "covered");
}

TEST(Reach, ThePathAndTheLibraryPathCount) {
  EXPECT_EQ(verdict_with(kServer + "env PATH=/src/build/bin"), "missing");
  EXPECT_EQ(verdict_with(kServer + "/usr/local/bin/server link=/src/build/bin/server"), "missing");
  EXPECT_EQ(verdict_with(kServer + "/usr/bin/server program code=gfx942\nenv PATH=/usr/bin:/src/build/bin"), "covered");
  EXPECT_EQ(verdict_with(kPlugin + "env LD_LIBRARY_PATH=/src/build/bin"), "missing");
  EXPECT_EQ(verdict_with(kPlugin + "env LD_PRELOAD=/src/build/bin/libbackend.so"), "missing");
}

TEST(Reach, WhatAStartedProgramLoadsCounts) {
  const std::string host_only =
      "/src/build/bin/main program needs=libhip.so runpath=/src/build/lib\ncommand /src/build/bin/main\n";
  EXPECT_EQ(verdict_with(host_only + "/src/build/lib/libhip.so code=gfx906"), "missing");
  EXPECT_EQ(verdict_with(host_only + "/src/build/lib/libhip.so code=gfx942"), "covered");
  EXPECT_EQ(verdict_with(host_only + kPlugin + "/src/build/lib/libhip.so code=gfx942"), "missing");
}

TEST(Reach, AFolderThatTheScriptAddsToTheLibraryPathIsSearched) {
  const std::string image =
      "/usr/lib/libc.so.6 elf\n/app/main program code=gfx942 needs=libown.so\n/app/lib/libown.so elf\ncommand "
      "/start.sh\n";
  EXPECT_EQ(verdict_with(image + "/start.sh text=export LD_LIBRARY_PATH=/app/lib\\n/app/main"), "covered");
  EXPECT_EQ(verdict_with(image + "/start.sh text=/app/main"), "broken");
}

TEST(Reach, AnEntryPointThatCannotLoadBreaksTheImage) {
  const std::string image = "/usr/lib/libc.so.6 elf\n/app/main program needs=libcurl.so.4\n";
  EXPECT_EQ(verdict_with(image + "command /app/main"), "broken");
  EXPECT_EQ(verdict_with(image), "covered");
}

TEST(Reach, PythonsPathCanLeadIntoABuildTree) {
  const std::string image = "pip /usr/lib/python3.12/site-packages a 1\n/src/build/lib/ops/_C.so code=gfx906\n";
  EXPECT_EQ(verdict_with(image + "env PYTHONPATH=/src/build/lib"), "missing");
  EXPECT_EQ(verdict_with(image + "env PYTHONPATH=/src"), "covered");
}

TEST(Reach, ANameAloneExcusesNothing) {
  const std::string site = "/opt/test-env/lib/python3.12/site-packages";
  const auto wheel_with = [&](const std::string& file) {
    return verdict_with("pip " + site + " llm-bench 1 owns=" + file + "\n" + site + "/" + file + " code=gfx906");
  };
  EXPECT_EQ(wheel_with("llm_bench/_C.so"), "missing");
  EXPECT_EQ(wheel_with("llm_bench.so"), "missing");
  EXPECT_EQ(wheel_with("llm_bench/tests/_C.so"), "covered");
  EXPECT_EQ(verdict_with("dpkg llm-bench 1 /opt/llm-bench/server\n/opt/llm-bench/server program code=gfx906"),
            "missing");
  EXPECT_EQ(verdict_with("dpkg a-tests 1 /usr/libexec/a-tests/run\n/usr/libexec/a-tests/run program code=gfx906"),
            "covered");
}

}  // namespace
}  // namespace gfxstack::check
