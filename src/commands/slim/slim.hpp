#pragma once

// `slim` scans an artifact as `check` does, and plans which files and code objects the chosen GPUs cannot load. It
// rewrites the layers that hold them, from the drafts that were made during the scan where the plan confirms those. It
// then reads the result back and compares it with the input, and only then gives it its name.

#include <functional>
#include <string>
#include <string_view>

#include "base/codec/decompress.hpp"
#include "commands/check/subject.hpp"
#include "commands/slim/result.hpp"

namespace gfxstack::slim {

struct Request {
  check::Request what;  // one artifact, and the GPUs to keep
  Depth depth = Depth::all;
  std::string output;  // empty for a dry run
  codec::Compression compression = codec::Compression::gzip;
  std::uint64_t largest_layer = 8'000'000'000;
  std::function<void(std::string_view)> announce;  // if it is set, it is told of a slow step that is ahead
  // If it is set, it gets the result as an archive before that is published, and returns the reasons to refuse it.
  std::function<std::vector<std::string>(const std::string& location)> prove;
};

// Throws if the job cannot be done. A result that is worse than the input is not written, and has refusals.
Result run(const Request& request);

// About how many unpacked bytes slimming would save.
std::uint64_t estimate(const check::Subject& subject, Depth depth);

}  // namespace gfxstack::slim
