#include <fmt/core.h>

#include "base/util/some_of.hpp"
#include "base/util/text.hpp"
#include "commands/check/rule.hpp"
#include "commands/check/size.hpp"

namespace gfxstack::check {
namespace {

void check_leftover_files(const Subject& subject, Findings& findings) {
  std::uint64_t bytes = 0;
  std::vector<std::string> described;
  std::vector<std::string> paths;
  for (const report::Waste& leftover : subject.size.leftovers) {
    bytes += leftover.bytes;
    described.push_back(
        fmt::format("{} ({}, {})", leftover.paths[0], leftover.kind, util::human_bytes(leftover.bytes)));
    paths.push_back(leftover.paths[0]);
  }
  if (!is_worth_saving(bytes, subject.size)) return;
  findings
      .add(Severity::warning,
           fmt::format("{} is left over from the build: {}", util::human_bytes(bytes), util::some_of(described, 3)))
      .paths = paths;
}

}  // namespace

extern const Rule leftover_files{
    .id = "leftover-files",
    .summary = "caches, cloned sources or build trees stayed in the image",
    .why = "These files are often larger than what was built from them, and nothing reads them at run time.",
    .remedy = "build in a separate stage, use a cache mount, or delete them in the step that makes them",
    .bad = "/root/.cache/pip/http/0a/torch size=900000000",
    .good = "/root/.cache/huggingface/model.safetensors size=900000000",
    .check = check_leftover_files,
};

}  // namespace gfxstack::check
