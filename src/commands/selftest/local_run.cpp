#include "commands/selftest/local_run.hpp"

#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>
#include <array>

#include "base/util/error.hpp"
#include "base/util/lists.hpp"
#include "base/util/process.hpp"
#include "base/util/text.hpp"
#include "commands/selftest/result.hpp"

namespace gfxstack::selftest {
namespace {

constexpr int kUsageStatus = 2;
constexpr int kSignalled = 128;
constexpr std::size_t kLongestLastWords = 300;

std::string last_words(const std::string& errors) {
  const std::vector<std::string_view> lines = util::split(errors, "\n");
  return lines.empty() ? "" : ": " + util::one_line(lines.back(), kLongestLastWords);
}

// The run time may print too.
std::optional<std::string> await_line(util::Child& child) {
  std::string pending;
  std::array<char, 4096> buffer{};
  while (const std::size_t count = child.read(buffer)) {
    pending.append(buffer.data(), count);
    for (std::size_t end = 0; (end = pending.find('\n')) != std::string::npos; pending.erase(0, end + 1)) {
      const std::size_t start = std::min(pending.find(kLineStart), end);
      std::string line = pending.substr(start, end - start);
      if (CopyNames names; parse_result(line, names)) return line;
    }
  }
  return std::nullopt;
}

}  // namespace

std::string this_node() {
  if (const auto name = util::environment_variable("SLURMD_NODENAME")) return *name;
  std::array<char, 256> name{};
  return gethostname(name.data(), name.size() - 1) == 0 && name[0] != '\0' ? name.data() : "unnamed";
}

void run_program(const util::Path& program, const std::string& node, const std::vector<std::string>& options,
                 const std::function<void(const LocalRun&)>& deliver) {
  std::vector<std::string> argv{program, "--node", node};
  util::append(argv, options);
  util::Child child({.argv = argv});
  const std::optional<std::string> line = await_line(child);
  if (line) deliver({*line, child.errors()});
  const int status = child.wait();
  if (line) return;
  const std::string errors = child.errors();
  if (status == 0) throw util::Error(program.string() + " printed no result", "is it gfxstack-selftest?");
  if (status == kUsageStatus) throw util::Error("the self-test did not start" + last_words(errors));
  const std::string how = status > kSignalled ? fmt::format("was ended by signal {}", status - kSignalled)
                                              : fmt::format("ended with status {}", status);
  deliver({line_of_crash(node, "the self-test " + how + last_words(errors)), errors});
}

}  // namespace gfxstack::selftest
