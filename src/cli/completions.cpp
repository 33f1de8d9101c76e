#include <fmt/core.h>

#include "base/util/text.hpp"
#include "cli/shell_files.hpp"

namespace gfxstack::cli {
namespace {

using util::shell_quote;
using Words = std::vector<std::string>;

// Empty if it takes any text, for which files are offered.
std::string completion_values(const Option& option, const Words& gpu_names) {
  return util::join(option.name == "--gpu" ? gpu_names : option.choices, " ");
}

std::string escaped(std::string_view text, std::string_view special) {
  std::string result;
  for (const char c : text) result.append(special.find(c) == std::string_view::npos ? "" : "\\").append(1, c);
  return result;
}

std::string fish_quote(std::string_view text) { return "'" + escaped(text, "\\'") + "'"; }

}  // namespace

std::string bash_completion(const std::vector<Command>& commands, const Words& gpu_names) {
  Words names;
  std::string values;
  std::string flags;
  for (const Command& command : commands) {
    names.push_back(command.name);
    std::string own = "--help";
    for (const Option& option : options_of(command)) {
      if (!option.is_positional()) own += " " + option.name;
      if (const std::string words = completion_values(option, gpu_names); !words.empty())
        values += fmt::format("    '{} {}') words='{}' ;;\n", command.name,
                              option.is_positional() ? command.name : option.name, words);
    }
    flags += fmt::format("    '{} -'*) words='{}' ;;\n", command.name, own);
  }
  return fmt::format(R"(_gfxstack() {{
  local word=${{COMP_WORDS[COMP_CWORD]}} before=${{COMP_WORDS[COMP_CWORD-1]}} words=
  case "${{COMP_WORDS[1]}} $before" in
{}  esac
  case "${{COMP_WORDS[1]}} $word" in
{}  esac
  if [ "$COMP_CWORD" -eq 1 ]; then words='{} --help --version'; fi
  mapfile -t COMPREPLY < <(compgen -W "$words" -- "$word")
}}
complete -o default -F _gfxstack gfxstack
)",
                     values, flags, util::join(names, " "));
}

std::string zsh_completion(const std::vector<Command>& commands, const Words& gpu_names) {
  std::string summaries;
  std::string cases;
  for (const Command& command : commands) {
    summaries += "  " + shell_quote(command.name + ":" + command.summary) + "\n";
    cases += fmt::format("  {}) _arguments -S", command.name);
    for (const Option& option : options_of(command)) {
      const std::string words = completion_values(option, gpu_names);
      const std::string action = words.empty() ? "_files" : "(" + words + ")";
      std::string rule = option.repeats ? "*" : "";
      if (option.is_positional()) {
        rule += fmt::format(":{}:{}", option.name, action);
      } else {
        rule +=
            fmt::format("{}{}[{}]", option.name, option.value_name.empty() ? "" : "=", escaped(option.help, "\\[]:"));
        if (!option.value_name.empty()) rule += fmt::format(":{}:{}", escaped(option.value_name, ":"), action);
      }
      cases += " \\\n    " + shell_quote(rule);
    }
    cases += " ;;\n";
  }
  return fmt::format(R"(#compdef gfxstack
local -a summaries=(
{})
if (( CURRENT == 2 )); then
  _describe command summaries
  return
fi
shift words
(( CURRENT-- ))
case $words[1] in
{}esac
)",
                     summaries, cases);
}

std::string fish_completion(const std::vector<Command>& commands, const Words& gpu_names) {
  std::string text;
  for (const Command& command : commands) {
    text += fmt::format("complete -c gfxstack -n __fish_use_subcommand -f -a {} -d {}\n", command.name,
                        fish_quote(command.summary));
    for (const Option& option : options_of(command)) {
      const std::string words = completion_values(option, gpu_names);
      if (option.is_positional() && words.empty()) continue;
      text += fmt::format("complete -c gfxstack -n '__fish_seen_subcommand_from {}'", command.name);
      if (!option.is_positional()) text += " -l " + option.name.substr(2) + (option.value_name.empty() ? "" : " -r");
      if (!words.empty()) text += " -f -a " + fish_quote(words);
      text += " -d " + fish_quote(option.help) + "\n";
    }
  }
  return text;
}

}  // namespace gfxstack::cli
