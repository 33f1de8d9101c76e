#pragma once

// gfxstack.lock as a value. docs/locking.md explains the file.

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "inputs/spec/spec.hpp"

namespace gfxstack::spec {

enum class Interpreter { distribution, base, conda };

struct PythonChoice {
  std::string version;  // empty only before a lock, on a base whose Python is not known
  std::string prefix;
  Interpreter interpreter = Interpreter::distribution;
  TorchSource torch_from = TorchSource::index;
  std::string torch_row;    // of data/torch-indexes.toml; empty if none serves the GPUs
  std::string torch_index;  // empty if there is none
  std::string torch_range;
  std::vector<std::string> left_out;  // because of a GPU

  bool operator==(const PythonChoice&) const = default;
};

// What the spec and its GPUs come to.
struct Choice {
  Base base;
  std::string distribution;  // empty if it is not known
  std::string manager;
  std::string glibc;
  RocmSource rocm_from = RocmSource::distribution;
  std::string rocm_version;  // empty if it is not known
  std::optional<PythonChoice> python;

  bool operator==(const Choice&) const = default;
};

struct LockedPackage {
  enum class From { index, torch_index, url, git, file };

  std::string name;
  std::string version;
  From from = From::index;
  std::string place;  // the address or the path, unless it is from an index
  std::string ref;
  std::string commit;
  std::string subdirectory;
  std::vector<std::string> sha256;
  bool is_source = false;  // it has no wheel, and is built as it is installed

  bool operator==(const LockedPackage&) const = default;
};

struct LockedCondaPackage {
  std::string name;
  std::string version;
  std::string channel;
  std::string file;  // below the channel: linux-64/NAME-VERSION-BUILD.conda
  std::string sha256;
};

struct LockedComponent {
  std::string name;
  std::string git;
  std::string ref;
  std::string commit;
  std::string url;
  std::string sha256;
  // Of the wheel that it builds, if it builds one.
  std::string wheel;
  std::string version;
  std::vector<std::string> requirements;
  // For its stage: the components whose wheels it turned out to need, the image's packages from torch's index, others.
  std::vector<std::string> needs;
  bool uses_torch_index = false;
  std::vector<LockedPackage> build_packages;
};

// All that is pinned for a spec, or for one of its variants.
struct Pins {
  std::string inputs;  // a digest of what was asked for, less the GPUs
  std::vector<std::string> gpus;
  Choice choice;
  std::string base_digest;  // in its registry
  std::string base_id;      // of a base that only this machine's engine has
  std::vector<LockedPackage> packages;
  std::vector<LockedPackage> build_packages;  // ROCm's wheels that only the components' stages get
  std::vector<LockedCondaPackage> conda;
  std::vector<LockedComponent> components;
};

// By variant; the spec itself is "".
using Lock = std::map<std::string, Pins>;

// gfxstack.lock for gfxstack.toml.
util::Path lock_file_of(const Spec& spec);

// Whatever a lock holds is checked as a spec's values are. Errors start with "file:line: ".
Lock parse_lock(std::string_view text, const std::string& file);

std::string to_text(const Lock& lock);

}  // namespace gfxstack::spec
