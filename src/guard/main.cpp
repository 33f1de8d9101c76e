// gfxstack-guard [--sysroot DIR] [--] [COMMAND...]: an image's entry point. docs/running.md describes it.

#include <unistd.h>

#include <cerrno>
#include <cstdio>
#include <cstdlib>
#include <cstring>

#include "base/util/lists.hpp"
#include "base/util/text.hpp"
#include "guard/checks.hpp"

namespace {

using namespace gfxstack;

constexpr int kRefused = 1;
// As a shell ends.
constexpr int kCannotRun = 126;
constexpr int kNotFound = 127;

void say(std::string_view label, std::string_view lines) {
  for (const std::string_view line : util::split(lines, "\n"))
    std::fputs((std::string(label) + util::printable(line) + "\n").c_str(), stderr);
}

bool may_start(const host::Sysroot& root) {
  const host::Caller caller = host::Caller::this_process();
  const std::string mode = util::lower(caller.variable("GFXSTACK_GUARD").value_or(""));
  if (util::has(std::initializer_list<std::string_view>{"off", "0", "false", "no"}, mode)) return true;
  const guard::Verdict verdict =
      guard::examine(root, caller, host::GuardFacts::parse(root.read(host::GuardFacts::kPath).text));
  if (mode == "verbose")
    for (const std::string& gpu : verdict.gpus) say("gfxstack-guard: GPU: ", gpu);
  bool is_refused = false;
  for (const host::Fault& fault : verdict.faults) {
    say(fault.is_fatal ? "gfxstack-guard: error: " : "gfxstack-guard: warning: ", util::printable(fault.message));
    say("  help: ", fault.help);
    is_refused = is_refused || fault.is_fatal;
  }
  for (const auto& [name, value] : verdict.changes)
    value ? setenv(name.c_str(), value->c_str(), 1) : unsetenv(name.c_str());
  if (is_refused) say("gfxstack-guard: ", "to start anyway, set GFXSTACK_GUARD=off");
  return !is_refused;
}

}  // namespace

int main(int argc, char** argv) {
  char** command = argc > 0 ? argv + 1 : argv;
  std::string sysroot;
  if (argc > 2 && std::string_view(*command) == "--sysroot") {
    sysroot = command[1];
    command += 2;
  }
  if (*command != nullptr && std::string_view(*command) == "--") ++command;
  if (!may_start(host::Sysroot(sysroot))) return kRefused;

  if (*command != nullptr) {
    execvp(*command, command);
  } else {
    // An entry point discards the base's command, which is nearly always a shell.
    for (const char* shell : {"bash", "sh"}) execlp(shell, shell, nullptr);
  }
  const int cause = errno;
  say("gfxstack-guard: cannot run ", std::string(*command != nullptr ? *command : "sh") + ": " + std::strerror(cause));
  return cause == ENOENT ? kNotFound : kCannotRun;
}
