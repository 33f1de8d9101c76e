#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "inputs/engine/runner.hpp"

namespace gfxstack::engine {

// An existing container, running or not, as its engine describes it.
struct Container {
  struct Mount {
    std::string source;
    std::string destination;
    bool is_writable = true;
  };

  std::string name;
  Runner runner;
  std::string image;     // as `check` names it
  unsigned process = 0;  // 0 unless it runs
  std::map<std::string, std::string> variables;
  unsigned uid = 0;
  std::vector<unsigned> groups;
  std::vector<std::string> group_names;  // that were added by name, and so looked up in the image
  bool keeps_groups = false;             // those of whoever started it
  bool is_privileged = false;
  std::vector<std::string> devices;  // paths inside it, and names of CDI
  std::vector<Mount> mounts;
  bool is_read_only = false;
  std::optional<std::uint64_t> shared_memory_bytes;  // unset if it has the host's
  std::optional<std::uint64_t> locked_bytes;         // unset if it has the engine's default
};

// From the first of these engines that has it. If none has, an Error gives their words.
Container inspect_container(const std::string& name, const std::vector<std::string>& engines);

}  // namespace gfxstack::engine
