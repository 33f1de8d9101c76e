#pragma once

// A Dockerfile, an Apptainer definition or an image's history, as instructions in which nothing is expanded yet.

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "base/util/error.hpp"
#include "inputs/dockerfile/text.hpp"

namespace gfxstack::dockerfile {

inline constexpr std::size_t kLargestRecipe = 2'000'000;

// A definition's %environment: a script whose variables become the image's.
inline constexpr std::string_view kEnvironmentScript = "%environment";

using BuildArguments = std::map<std::string, std::string>;

struct Instruction {
  std::string keyword;  // in upper case
  Span span;
  std::vector<Text> flags;                // each "--name=value"
  Text text;                              // what follows them; for RUN, the script with its here-documents
  std::optional<std::vector<Text>> list;  // the JSON form
  std::vector<Text> documents;            // the here-documents of COPY and ADD
};

struct Stage {
  Text base;
  std::string name;  // in lower case
  std::vector<Instruction> instructions;
  std::uint32_t end = 0;  // of a Dockerfile's FROM instruction, in the source
};

struct Recipe {
  enum class Kind { dockerfile, definition, history };

  Kind kind = Kind::dockerfile;
  std::string source;  // to which every span refers
  char escape = '\\';
  std::vector<Instruction> global_arguments;
  std::vector<Stage> stages;
};

class NotARecipe : public util::Error {
 public:
  using Error::Error;
};

// Tells the two formats by content. Errors start with `name`, and with the line where there is one.
Recipe parse(std::string_view bytes, const std::string& name, const BuildArguments& arguments = {});

Recipe parse_dockerfile(std::string source, const std::string& name);
bool is_definition(std::string_view source);
Recipe parse_definition(std::string source, const BuildArguments& arguments);

// From each step's `created_by`. The source has one line for each. What cannot be understood is left out.
Recipe from_history(const std::vector<std::string>& steps);

}  // namespace gfxstack::dockerfile
