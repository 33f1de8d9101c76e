#include "selftest/local_run.hpp"

#include <fmt/core.h>
#include <unistd.h>

#include <array>

#include "selftest/result.hpp"
#include "util/error.hpp"
#include "util/lists.hpp"
#include "util/process.hpp"
#include "util/text.hpp"

namespace gfxstack::selftest {
namespace {

constexpr int kUsageStatus = 2;
constexpr int kSignalled = 128;
constexpr std::size_t kLongestLastWords = 300;

std::string last_words(const util::Completed& run) {
  const std::vector<std::string_view> lines = util::split(run.errors, "\n");
  return lines.empty() ? "" : ": " + util::one_line(lines.back(), kLongestLastWords);
}

}  // namespace

std::string this_node() {
  if (const auto name = util::environment_variable("SLURMD_NODENAME")) return *name;
  std::array<char, 256> name{};
  return gethostname(name.data(), name.size() - 1) == 0 && name[0] != '\0' ? name.data() : "unnamed";
}

LocalRun run_program(const util::Path& program, const std::string& node, const std::vector<std::string>& options) {
  std::vector<std::string> argv{program, "--node", node};
  util::append(argv, options);
  const util::Completed run = util::run({.argv = argv});
  // The run time may print too.
  for (const std::string_view line : util::split(run.output, "\n")) {
    const std::size_t start = line.find(kLineStart);
    if (CopyNames names; start != std::string_view::npos && parse_result(line.substr(start), names))
      return {std::string(line.substr(start)), run.errors};
  }
  if (run.status == 0) throw util::Error(program.string() + " printed no result", "is it gfxstack-selftest?");
  if (run.status == kUsageStatus) throw util::Error("the self-test did not start" + last_words(run));
  const std::string how = run.status > kSignalled ? fmt::format("was ended by signal {}", run.status - kSignalled)
                                                  : fmt::format("ended with status {}", run.status);
  return {line_of_crash(node, "the self-test " + how + last_words(run)), run.errors};
}

}  // namespace gfxstack::selftest
