#pragma once

// The lock beside a spec: when it is used, made anew, and written.

#include <string>
#include <vector>

#include "commands/lock/locker.hpp"

namespace gfxstack::lock {

// What is known of a spec beyond its text.
struct Pinned {
  spec::Pins pins;        // without a lock, only the choice
  std::string lock_text;  // empty without one
};

struct LockUse {
  bool must_be_fresh = false;   // --locked
  bool has_other_gpus = false;  // than the spec's own, so nothing is written
};

// From the lock if it is fresh, and otherwise unpinned. It asks no server.
Pinned pins_for_render(const spec::Spec& spec, const Locker& locker, const LockUse& use);

// From the lock, which is made or brought up to date if need be.
Pinned pins_for_build(const spec::Spec& spec, const Locker& locker, const LockUse& use);

struct LockChanges {
  util::Path file;
  std::vector<std::string> lines;  // "torch 2.11.0 -> 2.12.1"
  bool differs = false;            // from the file as it was
};

enum class Writing {
  allowed,
  dry_run,
  must_not_be_needed,  // a lock that is missing or stale is an Error
};

// Locks these variants of one spec, and writes the file only if all succeed.
LockChanges update_lock(const std::vector<spec::Spec>& variants, const Locker& locker, const Upgrade& upgrade,
                        Writing writing);

}  // namespace gfxstack::lock
