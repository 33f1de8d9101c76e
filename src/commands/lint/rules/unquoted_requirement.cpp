#include <fmt/core.h>
#include <algorithm>
#include "commands/lint/rule.hpp"

namespace gfxstack::lint {
namespace {

void check_unquoted_requirements(const Subject& subject, Findings& findings) {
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
    findings.add(Severity::error,
                 fmt::format("the shell treats this as {} the file {}, so pip sees no version limit",
                             found->operation == ">" ? "writing" : "reading", shown(found->target)),
                 span, "quote it: \"" + shown(requirement) + "\"");
  }
}

}  // namespace

extern const Rule unquoted_requirement{
    .id = "unquoted-requirement",
    .summary = "the > or < of a requirement is not quoted, so the shell treats it as a redirection",
    .why = "pip gets the name alone, and its output goes to a file named like the version.",
    .remedy = "quote the requirement",
    .bad =
        "FROM ubuntu:24.04\n"
        "RUN pip install numpy>=2\n",
    .good =
        "FROM ubuntu:24.04\n"
        "RUN pip install \"numpy>=2\"\n",
    .check = check_unquoted_requirements,
    .properties = {.reads_history = true},
};

}  // namespace gfxstack::lint
