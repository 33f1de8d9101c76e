#pragma once

// `lock` turns a spec into pins. It first chooses ROCm, torch and the base from the GPUs, and reads the base if that
// may have packages of its own. It then pins the components, and resolves conda's and Python's packages with micromamba
// and uv. lock_file.hpp decides when this is needed, and saves the result.

#include <string>
#include <vector>

#include "commands/lock/base_image.hpp"
#include "commands/lock/python.hpp"

namespace gfxstack::lock {

// What may move although the earlier pins still fit.
struct Upgrade {
  bool everything = false;
  std::vector<std::string> names;  // of packages or components, "base" or "rocm"

  bool any() const { return everything || !names.empty(); }
  bool covers(const std::string& name) const;
};

struct Locker {
  data::DataFiles data;
  BaseImages bases;
  net::Settings network;
  Notify notify;

  // Why the pins are not this spec's, or nothing. It asks no server.
  std::string staleness(const spec::Spec& spec, const spec::Pins& pins) const;

  // Keeps what `earlier` has, if it is not null, as far as it fits and `upgrade` does not cover it.
  spec::Pins lock(const spec::Spec& spec, const spec::Pins* earlier, const Upgrade& upgrade) const;
  // One attempt of lock(). `chosen_index` receives the name of torch's index, if the spec left that open.
  spec::Pins lock_with(const spec::Spec& spec, const spec::Pins& before, const Upgrade& upgrade,
                       const Preferences& preferences, std::string& chosen_index) const;
};

// As pins list them.
std::vector<std::string> sorted_targets(const spec::Spec& spec);

// Reading a base can take minutes, so it is done only for what its name does not tell.
bool must_read_base(const spec::Spec& spec, const data::DataFiles& data);

// Whether a lock would pin anything.
bool has_something_to_pin(const spec::Spec& spec);

// What `upgrade` can name.
std::vector<std::string> names_in(const spec::Pins& pins);

}  // namespace gfxstack::lock
