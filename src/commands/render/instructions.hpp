#pragma once

// The instructions of a Containerfile, as values. They hold text as the program or the image must get it, and only
// containerfile.hpp quotes it. A shell program of more than one line is a file in data/stage-scripts.

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <variant>
#include <vector>

namespace gfxstack::render {

using Words = std::vector<std::string>;

inline constexpr std::string_view kScriptsInImage = "/usr/share/gfxstack/scripts";

// Text that the shell interprets. It can only be a string literal, so nothing from a spec can become code.
struct Shell {
  consteval explicit Shell(const char* literal) : text(literal) {}
  const char* text;
};

// One word of a command. Any string is an argument, which reaches the program exactly as it is.
struct Word {
  enum class Kind { argument, line, shell };

  // NOLINTBEGIN(*-explicit-*): a command is written as a list of its words.
  Word(std::string argument) : text(std::move(argument)) {}
  Word(const char* argument) : text(argument) {}
  Word(Shell shell) : text(shell.text), kind(Kind::shell) {}
  // NOLINTEND(*-explicit-*)

  bool operator==(const Word&) const = default;

  std::string text;
  Kind kind = Kind::argument;
  bool starts_line = false;
};

using Command = std::vector<Word>;

Command operator+(Command command, const Command& more);

Command arguments(const Words& words);

// Returns one argument for each line of the text, and each is printed on a line of its own. This stands in for a
// here-document, which older engines lack.
Command lines_of(std::string_view text);

// The options of one --mount. Those that are empty are left out.
struct Mount {
  std::string type;
  std::string id;
  std::string from;
  std::string source;
  std::string target;
  bool is_required = false;
};

// A RUN of commands that must all succeed. With a `lister`, they run only if it prints something, which they get as
// $missing.
struct Run {
  std::vector<Command> commands;
  std::vector<Mount> mounts;
  Command lister;
};

// An instruction in its JSON form, which no shell reads: RUN, ENTRYPOINT, CMD or VOLUME.
struct Exec {
  std::string keyword;
  Words argv;
};

// Copies from the build context, or from `stage` if that is not empty.
struct Copy {
  std::string source;
  std::string destination;
  std::string stage;
};

// Unpacks an archive of the build context as the root file system.
struct Unpack {
  std::string archive;
};

// Puts scripts of data/stage-scripts into a folder of the stage, without their ".sh".
struct Scripts {
  Words names;
  std::string folder = "/usr/local/bin";
};

using Pairs = std::vector<std::pair<std::string, std::string>>;

// In a value, only ${NAME} expands. `path_folders` go in front of PATH.
struct Env {
  Pairs variables;
  Words path_folders;
};

// Nothing expands in a label.
struct Label {
  Pairs labels;
};

struct Workdir {
  std::string path;
};

struct User {
  std::string name;
};

// An instruction of plain words that need no quotes: EXPOSE or STOPSIGNAL.
struct Setting {
  std::string keyword;
  Words words;
};

struct Healthcheck {
  Words options;
  Words argv;
};

using Instruction = std::variant<Run, Exec, Copy, Unpack, Scripts, Env, Label, Workdir, User, Setting, Healthcheck>;
using Instructions = std::vector<Instruction>;

Instructions& operator+=(Instructions& instructions, const Instructions& more);
Instructions& operator+=(Instructions& instructions, Instruction one);
Instructions operator+(Instructions instructions, const Instructions& more);
Instructions operator+(Instructions instructions, Instruction one);

struct Stage {
  std::string name;
  std::string from;
  std::string activity;  // "building the component saxpy"
  Instructions instructions;
};

Run run(Command command);

// Returns a RUN of the script in Bash, with -e and pipefail.
Exec run_bash(const std::string& script);

// Returns instructions that run a script of data/stage-scripts in a stage that the image is made of. The script stays
// in the image, outside its PATH.
Instructions run_script_in_image(const std::string& name, const Command& script_arguments);

// Returns RUNs that write the lines to a file.
Instructions write_lines(const Words& lines, const std::string& file);

// Returns a command that deletes what the patterns match below `root`, which is "" for the whole image.
Words removal_command(const Words& patterns, std::string_view root);

// Returns a COPY of all that a stage leaves in /out/files.
Copy copy_output_of(std::string stage);

}  // namespace gfxstack::render
