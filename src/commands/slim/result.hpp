#pragma once

// What `slim` did or would do, as plain values. docs/slimming.md describes it as JSON.

#include <string>
#include <vector>

#include "domain/report/check_report.hpp"

namespace gfxstack::slim {

// Each drops what those before it do: other GPUs' files, their code in libraries, and what only building needs.
enum class Depth { data, all, run_time };

inline std::string_view name_of(Depth depth) {
  return depth == Depth::data ? "data" : depth == Depth::all ? "all" : "run-time";
}

enum class Kind { dead, kernel_data, kpack, bitsandbytes, bundles, device_wheel, build_files };

// Returns the kind that the JSON spells so. Throws if there is none.
Kind kind_named(std::string_view key);

// A file or link that the result does not have.
struct Dropped {
  std::string path;
  Kind kind = Kind::dead;
  std::uint64_t bytes = 0;
};

struct Saving {
  std::string package;  // empty for none
  Kind kind = Kind::dead;
  std::uint64_t files = 0;
  std::uint64_t bytes = 0;
};

// A file that keeps other GPUs' code.
struct Unchanged {
  std::string path;
  std::string reason;
};

struct Sizes {
  std::uint64_t unpacked = 0;  // of all files, hidden ones too
  std::uint64_t stored = 0;    // 0 if it is not known
};

struct Result {
  std::string name;
  std::string source;
  std::string digest;
  std::vector<report::GpuVerdict> gpus;
  Depth depth = Depth::all;
  bool is_dry_run = false;
  Sizes before;
  Sizes after;
  std::vector<Saving> savings;   // the largest first
  std::vector<Dropped> dropped;  // sorted by path
  std::vector<Unchanged> unchanged;
  std::size_t layers_kept = 0;
  std::size_t layers_written = 0;
  std::vector<std::string> warnings;
  std::vector<std::string> refusals;  // why nothing was written
  std::string output;                 // these are empty where they do not apply
  std::string output_digest;          // of the manifest
  std::string output_id;              // the digest of the configuration
  std::string output_identity;        // the digest or id that other tools show for this output, with a label
};

std::string to_text(const Result& result, const report::TextStyle& style);
util::Value to_value(const Result& result);

}  // namespace gfxstack::slim
