#include <fmt/core.h>

#include "base/util/text.hpp"
#include "base/util/version.hpp"
#include "cli/shell_files.hpp"

namespace gfxstack::cli {
namespace {

// A line that cannot be taken for a request, with hyphens that can be copied.
std::string line(std::string_view text) {
  return "\\&" + util::replace_all(util::replace_all(text, "\\", "\\e"), "-", "\\-") + "\n";
}

std::string heading(const std::string& name, std::string_view summary, const std::string& synopsis) {
  return fmt::format(".TH {} 1 \"\" \"gfxstack {}\"\n.ad l\n.SH NAME\n{} \\- {}\n.SH SYNOPSIS\n{}", name,
                     util::program_version(), name, summary, line(synopsis));
}

std::string entry(const std::string& term, std::string_view meaning) {
  return ".TP\n.B\n" + line(term) + line(meaning);
}

}  // namespace

std::string man_page(const std::vector<Command>& commands) {
  std::string text = heading("gfxstack", kProgramSummary, "gfxstack COMMAND [OPTION]...") + ".SH COMMANDS\n";
  std::string group;
  for (const Command& command : commands) {
    if (command.group != group) text += ".SS " + command.group + "\n";
    group = command.group;
    text += entry("gfxstack-" + command.name + "(1)", command.summary);
  }
  return text + ".SH EXIT STATUS\n" + entry("0", "Nothing is wrong.") +
         entry("1", "At least one finding is an error.") +
         entry("2", "The command could not finish, for example because of a bad option or an unreadable input.") +
         ".SH SEE ALSO\n" + line("The manual, in share/doc/gfxstack.");
}

std::string man_page(const Command& command) {
  std::string synopsis = "gfxstack " + command.name + " [OPTION]...";
  std::string options;
  for (const Option& option : options_of(command)) {
    if (option.is_positional())
      synopsis += " " + (option.required ? option.name : "[" + option.name + "]") + (option.repeats ? "..." : "");
    const std::string value = option.choices.empty() ? option.value_name : util::join(option.choices, "|");
    options += entry(option.name + (value.empty() ? "" : " " + value), option.help);
  }
  if (command.takes_command) synopsis += " [-- COMMAND...]";
  std::string text = heading("gfxstack-" + command.name, command.summary, synopsis) + ".SH OPTIONS\n" + options;
  if (!command.examples.empty()) text += ".SH EXAMPLES\n.nf\n";
  for (const std::string_view example : util::split(command.examples, "\n")) text += line(util::trim(example));
  return text + ".fi\n.SH SEE ALSO\n" + line("gfxstack(1)");
}

}  // namespace gfxstack::cli
