#include "base/util/process.hpp"

#include <gtest/gtest.h>

#include <csignal>

#include "base/util/error.hpp"
#include "base/util/output_file.hpp"

namespace gfxstack::util {
namespace {

TEST(Process, KeepsTheStreamsApart) {
  const Completed completed =
      run({.argv = {"sh", "-c", "cat; echo $WORD >&2; exit 3"}, .environment = {{"WORD", "err"}}, .input = "in"});
  EXPECT_EQ(completed.status, 3);
  EXPECT_EQ(completed.output, "in");
  EXPECT_EQ(completed.errors, "err\n");
}

TEST(Process, AMissingProgramIsAnError) { EXPECT_THROW(run({.argv = {"no-such-program"}}), Error); }

TEST(Process, AnAbandonedChildIsEnded) {
  std::string id(32, '\0');
  Child({.argv = {"sh", "-c", "echo $$; exec sleep 100"}}).read(id);
  EXPECT_EQ(kill(std::stoi(id), 0), -1);
}

TEST(Process, SoIsWhatItStartedInAnotherSession) {
  const ScratchFolder folder;
  const std::string lock = folder.path() / "lock";
  std::string started(32, '\0');
  Child({.argv = {"sh", "-c", "setsid flock \"$0\" sh -c 'echo; sleep 100' & wait", lock}}).read(started);
  EXPECT_EQ(run({.argv = {"flock", "--timeout=10", lock, "true"}}).status, 0);
}

TEST(Process, OneThatTidiesOnlyAfterAFailureGetsToDoSo) {
  const ScratchFolder folder;
  const std::string script = "setsid --wait sh -c 'echo; exec sleep 100' || { seq 100000; touch \"$0\"; }";
  for (const bool tidies : {false, true}) {
    std::string started(1, '\0');
    Child({.argv = {"sh", "-c", script, folder.path() / "tidied"}, .tidies_only_after_failure = tidies}).read(started);
    EXPECT_EQ(std::filesystem::exists(folder.path() / "tidied"), tidies);
  }
}

TEST(PendingOutput, LeavesNothingUnlessCommitted) {
  const ScratchFolder folder;
  write_file(PendingOutput(folder.path() / "result").path(), "half");
  for (const Path& left : std::filesystem::directory_iterator(folder.path())) EXPECT_EQ(left.filename(), ".lock");
  write_file_atomically(folder.path() / "result", "whole");
  EXPECT_EQ(read_file(folder.path() / "result"), "whole");
}

}  // namespace
}  // namespace gfxstack::util
