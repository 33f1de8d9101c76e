#pragma once

#include <unistd.h>

#include <cstdint>
#include <cstdlib>
#include <stdexcept>
#include <string>

namespace payload {

constexpr const char* kUsage = R"(usage: gfxstack-selftest [OPTION VALUE]...
Launches a kernel on each GPU, verifies and times copies, and prints one line of JSON.
  --size BYTES       of each copy: a multiple of 16, with K, M or G for powers of 1024 (default: 64M)
  --rounds N         timed copies of each kind (default: 20)
  --peers WHICH      copies between GPUs: all, ring or none (default: all, or ring above 16 GPUs)
  --timeout SECONDS  for any one step (default: 120)
  --node NAME        this node's name (default: Slurm's name for it, or the host name)
Exit status: 0 passed; 1 failed, or there is no GPU; 2 usage.
)";

struct Options {
  std::uint64_t size = std::uint64_t{64} << 20U;
  std::uint64_t rounds = 20;
  std::uint64_t timeout = 120;
  std::string peers;
  std::string node;
  bool wants_help = false;
};

// Zero unless it is a plain number of at most `most`.
inline std::uint64_t number_in(const std::string& text, std::uint64_t most) {
  if (text.empty() || text.size() > 15 || text.find_first_not_of("0123456789") != std::string::npos) return 0;
  const std::uint64_t number = std::stoull(text);
  return number <= most ? number : 0;
}

inline std::uint64_t size_in(const std::string& text) {
  constexpr std::uint64_t kLargest = std::uint64_t{64} << 30U;
  const std::size_t unit = text.empty() ? std::string::npos : std::string("KMG").find(text.back());
  if (unit == std::string::npos) return number_in(text, kLargest);
  const std::size_t shift = 10 * (unit + 1);
  return number_in(text.substr(0, text.size() - 1), kLargest >> shift) << shift;
}

inline std::string node_name() {
  const char* slurms = std::getenv("SLURMD_NODENAME");
  if (slurms != nullptr && *slurms != '\0') return slurms;
  char name[256] = {};
  return gethostname(name, sizeof name - 1) == 0 && name[0] != '\0' ? name : "unnamed";
}

inline void set_option(Options& options, const std::string& name, const std::string& value) {
  const auto require = [&](bool holds, const std::string& what) {
    if (!holds) throw std::invalid_argument(name + " needs " + what);
  };
  if (name == "--size") {
    options.size = size_in(value);
    require(options.size != 0 && options.size % 16 == 0, "a multiple of 16 up to 64G, such as 4096 or 256M");
  } else if (name == "--rounds") {
    options.rounds = number_in(value, 1000000);
    require(options.rounds != 0, "a number from 1 to 1000000");
  } else if (name == "--timeout") {
    options.timeout = number_in(value, 86400);
    require(options.timeout != 0, "a number from 1 to 86400");
  } else if (name == "--peers") {
    options.peers = value;
    require(value == "all" || value == "ring" || value == "none", "all, ring or none");
  } else if (name == "--node") {
    options.node = value;
    require(!value.empty(), "a name");
  } else {
    throw std::invalid_argument("unknown option '" + name + "'");
  }
}

inline Options read_options(int count, char** words) {
  Options options;
  options.node = node_name();
  for (int i = 1; i < count; ++i) {
    const std::string word = words[i];
    const std::size_t equals = word.find('=');
    if (word == "--help" || word == "-h") {
      options.wants_help = true;
    } else if (equals != std::string::npos) {
      set_option(options, word.substr(0, equals), word.substr(equals + 1));
    } else {
      set_option(options, word, ++i < count ? words[i] : "");
    }
  }
  return options;
}

}  // namespace payload
