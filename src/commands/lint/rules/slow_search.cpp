#include "commands/lint/rule.hpp"

namespace gfxstack::lint {
namespace {

void check_search(const Subject& subject, Findings& findings) {
  for (const Command& command : subject.trace.commands)
    if (command.program == "find" && command.words.size() > 1 && command.words[1].text == "/" &&
        !mentions(command, "-maxdepth") && !mentions(command, "-xdev"))
      findings.add(Severity::note, "this walks the whole file system", {command.span.begin, command.words[1].span.end});
}

}  // namespace

extern const Rule slow_search{
    .id = "slow-search",
    .summary = "`find /` walks the whole file system",
    .why = "A ROCm image has hundreds of thousands of files, and /proc makes find fail at random.",
    .remedy = "search only the folder that can hold the file; if it could be anywhere, add -xdev",
    .bad =
        "FROM ubuntu:24.04\n"
        "RUN find / -name joblib\n",
    .good =
        "FROM ubuntu:24.04\n"
        "RUN find /opt/venv -name joblib\n",
    .check = check_search,
};

}  // namespace gfxstack::lint
