#include "base/util/output_file.hpp"

#include <gtest/gtest.h>

#include "base/util/error.hpp"

namespace gfxstack::util {
namespace {

namespace fs = std::filesystem;

TEST(OutputFile, ADanglingLinkIsFollowedAndALoopIsRefused) {
  const ScratchFolder folder;
  fs::create_symlink("target", folder.path() / "link");
  write_file_atomically(folder.path() / "link", "new");
  EXPECT_TRUE(fs::is_symlink(folder.path() / "link"));
  EXPECT_EQ(read_file(folder.path() / "target"), "new");
  fs::create_symlink("loop", folder.path() / "loop");
  EXPECT_THROW(write_file_atomically(folder.path() / "loop", "new"), Error);
}

TEST(OutputFile, OnlyScratchThatNoRunHoldsIsRemoved) {
  const ScratchFolder top;
  make_folders(top.path() / "first");
  const ScratchFolder live(top.path() / "first");
  // A folder is looked at once in a run, so it moves to a name that has not been seen.
  const Path parent = top.path() / "second";
  fs::rename(top.path() / "first", parent);
  const std::string name = live.path().filename();
  const Path abandoned = parent / (name.substr(0, name.rfind('-')) + "-killed");
  const Path foreign = parent / ".partial-gfxstack-elsewhere.invalid-abcdef";
  for (const Path& folder : {abandoned, foreign, parent / ".partial-of-the-user"}) {
    make_folders(folder);
    write_file(folder / ".lock", "");
  }
  const ScratchFolder next(parent);
  EXPECT_FALSE(fs::exists(abandoned));
  for (const Path& kept : {parent / name, foreign, parent / ".partial-of-the-user"})
    EXPECT_TRUE(fs::exists(kept)) << kept;
}

}  // namespace
}  // namespace gfxstack::util
