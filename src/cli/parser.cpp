#include <CLI/CLI.hpp>

#include "base/util/text.hpp"
#include "base/util/version.hpp"
#include "cli/command.hpp"

namespace gfxstack::cli {
namespace {

void declare(CLI::App& parser, const Option& option) {
  const bool positional = option.is_positional();
  if (!positional && option.value_name.empty()) {
    parser.add_flag(option.name)->description(option.help)->disable_flag_override();
    return;
  }
  CLI::Option* declared =
      parser.add_option(option.short_name.empty() ? option.name : option.short_name + "," + option.name)
          ->description(option.help);
  declared->type_name(option.value_name)->required(option.required);
  if (option.repeats) declared->take_all();
  if (option.repeats && positional) declared->expected(1, -1)->allow_extra_args();
  if (!option.choices.empty()) declared->check(CLI::IsMember(option.choices));
}

[[noreturn]] void refuse_unknown(std::string_view kind, const std::string& word, const std::vector<std::string>& known,
                                 const std::string& otherwise) {
  const std::vector<std::string> close = util::nearest(word, known);
  throw util::Error("unknown " + std::string(kind) + " '" + word + "'",
                    close.empty() ? otherwise : "did you mean " + close[0] + "?");
}

}  // namespace

std::vector<Option> options_of(const Command& command) {
  std::vector<Option> options = command.options;
  options.push_back({.name = "--data-dir",
                     .value_name = "DIR",
                     .help = "A folder of files that override the built-in data files of the same name"});
  return options;
}

int dispatch(const std::vector<Command>& commands, int argc, const char* const* argv) {
  CLI::App program(std::string(kProgramSummary) + ".", "gfxstack");
  program.set_version_flag("--version", "gfxstack " + std::string(util::program_version()));
  program.require_subcommand(1);
  program.get_formatter()->label("SUBCOMMAND", "COMMAND");
  std::vector<std::string> names;
  for (const Command& command : commands) {
    CLI::App* parser = program.add_subcommand(command.name, command.summary)->group(command.group);
    if (!command.examples.empty()) parser->footer("Examples:\n" + command.examples);
    for (const Option& option : options_of(command)) declare(*parser, option);
    names.push_back(command.name);
  }
  // This comes after the commands, because they would inherit it.
  program.footer("Run `gfxstack COMMAND --help` for a command's options and examples.");

  const std::string first = argc > 1 ? argv[1] : "-";
  const auto command = std::ranges::find(commands, first, &Command::name);
  const std::string see_help = "see `gfxstack " + (command == commands.end() ? "" : first + " ") + "--help`";
  if (command == commands.end() && !first.starts_with("-")) refuse_unknown("command", first, names, see_help);
  const std::vector<std::string> words(argv, argv + argc);
  const bool takes_command = command != commands.end() && command->takes_command;
  const auto dashes = takes_command ? std::ranges::find(words, "--") : words.end();
  try {
    program.parse(static_cast<int>(dashes - words.begin()), argv);
  } catch (const CLI::Success& request) {
    return program.exit(request);
  } catch (const CLI::ParseError& error) {
    if (command == commands.end()) throw util::Error("name a command: " + util::join_words(names, "or"), see_help);
    std::vector<std::string> flags;
    for (const Option& option : options_of(*command)) flags.push_back(option.name);
    for (const std::string& word : std::ranges::subrange(words.begin(), dashes))
      if (const auto foreign = command->foreign_options.find(word.substr(0, word.find('=')));
          foreign != command->foreign_options.end())
        throw util::Error("unknown option '" + foreign->first + "'", foreign->second);
    for (const std::string& extra : program.remaining(true))
      if (extra.starts_with("--")) refuse_unknown("option", extra.substr(0, extra.find('=')), flags, see_help);
    throw util::Error(error.what(), (takes_command ? "the container's command goes after `--`; " : "") + see_help);
  }
  if (command == commands.end()) throw util::Error("the command must come first", see_help);

  Arguments arguments;
  for (const Option& option : options_of(*command)) {
    const CLI::Option* given = program.get_subcommand(command->name)->get_option(option.name);
    if (given->count() > 0) arguments.set(option.name, given->results());
  }
  if (dashes != words.end()) arguments.set("COMMAND", {dashes + 1, words.end()});
  return command->run(arguments);
}

}  // namespace gfxstack::cli
