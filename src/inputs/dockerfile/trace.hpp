#pragma once

// What building one stage would do, from its first base image on, as far as the text tells.

#include <functional>
#include <map>
#include <set>

#include "inputs/dockerfile/recipe.hpp"
#include "inputs/dockerfile/syntax.hpp"
#include "inputs/dockerfile/variables.hpp"

namespace gfxstack::dockerfile {

// For all the stages of one recipe together, since loops, functions and variables multiply its text.
inline constexpr std::size_t kMostCommands = 100'000;
inline constexpr std::size_t kMostExpandedBytes = 20'000'000;

// The work folder of a base that may have one of its own. Paths under it can still be compared with each other.
inline constexpr std::string_view kBaseFolder = "/\x02";

// Expanded, and so perhaps with kUnknown in it.
struct Argument {
  std::string text;
  Span span;
};

// What becomes of the build if a command fails.
enum class OnFailure {
  stops,
  handled,         // it is a condition, or has a || of its own
  forgiven,        // by the `|| true` that ends its && chain
  skips_chain,     // `set -e` overlooks all of a && chain but its last command
  lost_in_inline,  // `sh -c` without -e goes on to its next command
  lost_in_list,    // so does the step's own shell, after a semicolon or a line break
  lost_in_pipe,    // without pipefail, a pipeline has the status of its last command
};

struct Redirection {
  std::string operation;
  std::string target;
  Span span;
};

struct Command {
  std::string program;          // without its folder, and without wrappers such as sudo and nice
  std::vector<Argument> words;  // from the program on
  std::vector<Redirection> redirections;
  std::string folder;
  Span span;
  std::size_t step = 0;
  std::size_t moment = 0;
  bool is_conditional = false;
  OnFailure on_failure = OnFailure::stops;
  Span forgiver;
};

struct Setting {
  enum class Kind { image, argument, shell };

  Kind kind = Kind::shell;
  std::string name;
  std::string value;
  Span span;
  std::size_t step = 0;
};

// By a redirection, tee or COPY of a here-document.
struct Write {
  std::string path;
  std::string text;
  Span span;
  std::size_t step = 0;
};

struct Step {
  std::string keyword;
  Span span;
  std::string folder;
  std::vector<Argument> words;       // of all but RUN, ENV and ARG
  std::vector<std::string> sources;  // the stages or images that it copies or mounts from
  std::vector<std::string> mounts;   // the folders that are no part of the layer
};

// What is known of a base image.
struct Base {
  enum class Shell { unknown, dash, bash };

  bool is_bare = false;  // it sets no variable that matters
  Shell shell = Shell::unknown;
};

struct Trace {
  bool is_shipped = false;
  Argument image;
  Base base;
  std::vector<Step> steps;
  std::vector<Command> commands;
  std::vector<Setting> settings;
  std::vector<Write> writes;
  std::vector<Oddity> oddities;                    // bash_only ones only where the shell is dash
  std::vector<Argument> unset_globals;             // uses of a global ARG that the stage has not declared
  std::map<std::string, std::size_t> environment;  // the image's variables, as places in `settings`
  Variables variables;

  // As the command's process gets it. An ARG with no value is unknown.
  std::optional<std::string> variable(const Command& command, const std::string& name) const;
};

struct Build {
  BuildArguments arguments;
  std::string target;  // the last stage if empty
  std::function<Base(const std::string& image)> base_of;
};

// That of the target first. Then one for each stage that no other continues; with a named target, only those it needs.
std::vector<Trace> follow(const Recipe& recipe, const Build& build);

// `path` as it is meant in `folder`, with no "." or "..". It starts with kUnknown if its start is not known.
std::string path_in(std::string_view folder, std::string_view path);

}  // namespace gfxstack::dockerfile
