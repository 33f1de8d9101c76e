#pragma once

// Commands describe their options as data; parser.cpp alone hands that to CLI11.

#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "domain/data/data_files.hpp"

namespace gfxstack::cli {

inline constexpr std::string_view kProgramSummary =
    "Builds, checks and runs container images of AI stacks for AMD GPUs";

inline constexpr int kExitPassed = 0;
inline constexpr int kExitFindings = 1;
inline constexpr int kExitNotDone = 2;

struct Option {
  std::string name;        // "--gpu", or "ARTIFACT" for a positional one
  std::string short_name;  // "-p", if it has one
  std::string value_name;  // "LIST"; empty for a switch or a positional one
  std::string help;
  std::vector<std::string> choices;
  bool repeats = false;
  bool required = false;

  bool is_positional() const { return !name.starts_with("-"); }
};

// What was given, by option name.
class Arguments {
 public:
  void set(const std::string& name, std::vector<std::string> values) { given_[name] = std::move(values); }

  bool has(const std::string& name) const { return given_.contains(name); }
  std::vector<std::string> all(const std::string& name) const {
    return has(name) ? given_.at(name) : std::vector<std::string>();
  }
  std::optional<std::string> one(const std::string& name) const {
    return has(name) ? std::optional(given_.at(name).back()) : std::nullopt;
  }

  // Every command takes --data-dir.
  const data::DataFiles& data() const {
    if (!data_) data_.emplace(one("--data-dir").value_or(""));
    return *data_;
  }

 private:
  std::map<std::string, std::vector<std::string>> given_;
  mutable std::optional<data::DataFiles> data_;
};

struct Command {
  std::string name;
  std::string summary;
  std::vector<Option> options;
  std::string examples;
  int (*run)(const Arguments&) = nullptr;              // returns the exit status, or throws
  bool takes_command = false;                          // what follows `--` is kept untouched, under the name "COMMAND"
  std::map<std::string, std::string> foreign_options;  // those of other tools, each with what to do instead
  std::string group;                                   // its heading in --help, which all_commands() sets
};

// Its own, and those that every command has.
std::vector<Option> options_of(const Command& command);

// Returns the commands in the order of --help, where those of one group are next to each other.
std::vector<Command> all_commands();

// Parses the command line and runs the command that it names.
int dispatch(const std::vector<Command>& commands, int argc, const char* const* argv);

}  // namespace gfxstack::cli
