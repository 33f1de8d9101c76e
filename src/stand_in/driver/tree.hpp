#pragma once

// The made-up files of /sys and /dev, which `test` has written into a folder.

#include <sys/stat.h>
#include <optional>
#include "commands/test/card_facts.hpp"
#include "stand_in/preload/basics.hpp"

namespace gfxstack::stand_in {

// A path as the kernel must get it: inside the made-up tree if it is one of the GPUs' files, and otherwise as it was.
class Redirected {
 public:
  explicit Redirected(const char* path);

  const char* path() const { return is_ours() ? moved_.c_str() : original_; }
  bool is_ours() const { return !moved_.view().empty(); }
  bool is_device() const { return is_ours() && std::string_view(original_).starts_with("/dev/"); }

 private:
  const char* original_;
  PathText moved_;
};

// Takes the tree's own folder off the start of a resolved path.
void hide_tree(char* path);

// Makes the status of one of the tree's device files that of a character device. Any other stays as it is.
void disguise(struct stat& status);

// Returns the minor number of the device that the descriptor stands for, with test::kKfdSize for /dev/kfd.
std::optional<std::uint32_t> device_of(int descriptor);

const test::CardFacts& card();

}  // namespace gfxstack::stand_in
