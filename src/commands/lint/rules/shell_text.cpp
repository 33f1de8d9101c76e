// Faults in the text of a script.

#include <fmt/core.h>

#include <algorithm>

#include "base/util/text.hpp"
#include "commands/lint/rule.hpp"

namespace gfxstack::lint {
namespace {

void check_shell(const Subject& subject, Faults& faults) {
  using Kind = dockerfile::Oddity::Kind;
  for (const dockerfile::Oddity& oddity : subject.trace.oddities) {
    if (oddity.kind == Kind::stray_keyword)
      faults.push_back({Severity::error, oddity.span, "`" + oddity.what + "` is an argument of the command before it",
                        "end that command with ;"});
    // Some engines and web pages cut a history's long steps short.
    if (oddity.kind == Kind::syntax_error && !subject.is_history())
      faults.push_back({Severity::error, oddity.span, oddity.what,
                        "mend the script; a Dockerfile joins its lines, so each command needs a ; or &&"});
    if (oddity.kind == Kind::bash_only)
      faults.push_back({Severity::error, oddity.span, oddity.what + " needs Bash, and /bin/sh is dash here",
                        subject.recipe.kind == dockerfile::Recipe::Kind::definition
                            ? "start the section with %post -c /bin/bash"
                            : "put SHELL [\"/bin/bash\", \"-c\"] before this step"});
  }
}

void check_unquoted_requirements(const Subject& subject, Faults& faults) {
  for (const PythonCall& call : subject.python) {
    const auto& redirections = call.command->redirections;
    const auto found = std::ranges::find_if(redirections, [](const dockerfile::Redirection& one) {
      const bool is_version = !one.target.empty() && one.target.find_first_not_of("0123456789.,") == std::string::npos;
      return is_one_of(one.operation, {">", "<"}) && (one.target.starts_with('=') || is_version);
    });
    if (found == redirections.end()) continue;
    Span span = found->span;
    std::string requirement = found->operation + found->target;
    const auto word =
        std::ranges::find(call.command->words, span.begin, [](const Argument& one) { return one.span.end; });
    if (word != call.command->words.end()) {
      span.begin = word->span.begin;
      requirement = word->text + requirement;
    }
    faults.push_back({Severity::error, span,
                      fmt::format("the shell takes this for {} the file {}, so pip sees no bound",
                                  found->operation == ">" ? "writing" : "reading", shown(found->target)),
                      "quote it: \"" + shown(requirement) + "\""});
  }
}

void check_search(const Subject& subject, Faults& faults) {
  for (const Command& command : subject.trace.commands)
    if (command.program == "find" && command.words.size() > 1 && command.words[1].text == "/" &&
        !mentions(command, "-maxdepth") && !mentions(command, "-xdev"))
      faults.push_back(
          {Severity::note, {command.span.begin, command.words[1].span.end}, "this walks the whole file system"});
}

}  // namespace

extern const Rule broken_shell{
    .entry = {.id = "broken-shell",
              .summary = "a script does not parse, has a keyword as an argument, or needs Bash where /bin/sh is dash",
              .why = "A Dockerfile joins continued lines, so a missing ; makes `else` one more argument and runs both "
                     "branches as one. On Debian and Ubuntu, /bin/sh lacks `source`, `[[` and lists in braces.",
              .remedy = "mend the script, or name Bash with SHELL",
              .bad_recipe = "FROM ubuntu:24.04\n"
                            "RUN if [ -d /src ]; then rm -r /src else echo none; fi\n",
              .good_recipe = "FROM ubuntu:24.04\n"
                             "RUN if [ -d /src ]; then rm -r /src; else echo none; fi\n"},
    .check = check_shell,
    .reads_history = true,
};

extern const Rule unquoted_requirement{
    .entry = {.id = "unquoted-requirement",
              .summary = "the > or < of a requirement is not quoted, so the shell redirects",
              .why = "pip gets the name alone, and its output goes to a file named like the version.",
              .remedy = "quote the requirement",
              .bad_recipe = "FROM ubuntu:24.04\n"
                            "RUN pip install numpy>=2\n",
              .good_recipe = "FROM ubuntu:24.04\n"
                             "RUN pip install \"numpy>=2\"\n"},
    .check = check_unquoted_requirements,
    .reads_history = true,
};

extern const Rule slow_search{
    .entry = {.id = "slow-search",
              .summary = "`find /` walks the whole file system",
              .why = "A ROCm image has hundreds of thousands of files, and /proc makes find fail at random.",
              .remedy = "search only the folder that can hold the file; if any may, add -xdev",
              .bad_recipe = "FROM ubuntu:24.04\n"
                            "RUN find / -name joblib\n",
              .good_recipe = "FROM ubuntu:24.04\n"
                             "RUN find /opt/venv -name joblib\n"},
    .check = check_search,
};

}  // namespace gfxstack::lint
