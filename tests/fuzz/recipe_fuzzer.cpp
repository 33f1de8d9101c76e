// Dockerfiles, definitions, the shell within them and histories, through every rule and into a report.

#include <cstdlib>

#include "base/util/text.hpp"
#include "commands/lint/lint.hpp"

extern "C" int LLVMFuzzerTestOneInput(const char* data, std::size_t size) {
  using namespace gfxstack;
  static const lint::Linter linter{data::DataFiles()};
  const std::string_view text(data, size);
  const std::vector<std::string_view> lines = util::split(text, "\n");
  linter.lint_history({lines.begin(), lines.end()});
  try {
    const std::string report = report::to_text(linter.lint(text, "fuzzed"), {.verbose = true});
    if (util::contains(report, "\x1b")) std::abort();
  } catch (const util::Error&) {  // NOLINT(bugprone-empty-catch): most text is no recipe
  }
  return 0;
}
