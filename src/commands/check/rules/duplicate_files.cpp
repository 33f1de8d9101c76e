#include <fmt/core.h>

#include "base/util/text.hpp"
#include "commands/check/rule.hpp"
#include "commands/check/size.hpp"

namespace gfxstack::check {
namespace {

void check_duplicate_files(const Subject& subject, Findings& findings) {
  std::uint64_t bytes = 0;
  std::vector<std::string> paths;
  for (const report::Waste& duplicate : subject.size.duplicates) {
    bytes += duplicate.bytes;
    paths.insert(paths.end(), duplicate.paths.begin(), duplicate.paths.end());
  }
  if (!is_worth_saving(bytes, subject.size)) return;
  findings
      .add(Severity::warning,
           fmt::format("{} is taken up by duplicates of {}; the largest is {}", util::human_bytes(bytes),
                       util::count_of(subject.size.duplicates.size(), "file"), paths[0]),
           {},
           subject.inventory.artifact().source == "wheel"
               ? "a wheel cannot hold links, so keep only the name that is loaded"
               : "")
      .paths = paths;
}

}  // namespace

extern const Rule duplicate_files{
    .id = "duplicate-files",
    .summary = "large files are stored more than once",
    .why = "Wheels bring their own copies of ROCm's libraries, and copying a tree turns its links into files.",
    .remedy = "keep one copy, and make the others links to it in the same step",
    .bad = "/opt/a/weights.bin size=900000000 content=weights\n/opt/b/weights.bin size=900000000 content=weights",
    .good = "/opt/a/weights.bin size=900000000 content=weights\n/opt/b/weights.bin link=../a/weights.bin",
    .check = check_duplicate_files,
};

}  // namespace gfxstack::check
