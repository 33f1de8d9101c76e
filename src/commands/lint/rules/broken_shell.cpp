#include "commands/lint/rule.hpp"

namespace gfxstack::lint {
namespace {

void check_shell(const Subject& subject, Findings& findings) {
  using Kind = dockerfile::Oddity::Kind;
  for (const dockerfile::Oddity& oddity : subject.trace.oddities) {
    if (oddity.kind == Kind::stray_keyword)
      findings.add(Severity::error, "`" + oddity.what + "` is an argument of the command before it", oddity.span,
                   "end that command with ;");
    // Some engines and web pages cut a history's long steps short.
    if (oddity.kind == Kind::syntax_error && !subject.is_history())
      findings.add(Severity::error, oddity.what, oddity.span,
                   "fix the script; a Dockerfile joins its lines, so each command needs a ; or &&");
    if (oddity.kind == Kind::bash_only)
      findings.add(Severity::error, oddity.what + " needs Bash, and /bin/sh is dash here", oddity.span,
                   subject.recipe.kind == dockerfile::Recipe::Kind::definition
                       ? "start the section with %post -c /bin/bash"
                       : "put SHELL [\"/bin/bash\", \"-c\"] before this step");
  }
}

}  // namespace

extern const Rule broken_shell{
    .id = "broken-shell",
    .summary = "a script does not parse, has a keyword as an argument, or needs Bash where /bin/sh is dash",
    .why =
        "A Dockerfile joins continued lines, so a missing ; makes `else` one more argument and runs both branches as "
        "one. On Debian and Ubuntu, /bin/sh lacks `source`, `[[` and brace expansion.",
    .remedy = "fix the script, or select Bash with SHELL",
    .bad =
        "FROM ubuntu:24.04\n"
        "RUN if [ -d /src ]; then rm -r /src else echo none; fi\n",
    .good =
        "FROM ubuntu:24.04\n"
        "RUN if [ -d /src ]; then rm -r /src; else echo none; fi\n",
    .check = check_shell,
    .properties = {.reads_history = true},
};

}  // namespace gfxstack::lint
