#pragma once

// Quotes, escapes and expansions, which shells and Dockerfiles write nearly alike.

#include <functional>

#include "base/util/error.hpp"
#include "inputs/dockerfile/syntax.hpp"

namespace gfxstack::dockerfile {

// What stands between blanks that are neither quoted nor escaped, unchanged.
std::vector<Text> raw_words(const Text& text, char escape);

// All of the text as one word of a Dockerfile, where no command is substituted.
Word dockerfile_word(const Text& text, char escape);

// One level of nesting, for as long as it lives. One too many is an Error.
class Nesting {
 public:
  explicit Nesting(std::size_t& depth);
  ~Nesting() { --depth_; }
  Nesting(const Nesting&) = delete;
  Nesting& operator=(const Nesting&) = delete;

 private:
  std::size_t& depth_;
};

struct ShellSyntaxError {
  Oddity oddity;
};

// A place in a script, from which words are read.
struct WordReader {
  const Text& text;
  std::size_t at = 0;
  std::size_t depth = 0;
  char escape = '\\';
  std::function<List()> read_substitution;  // from after "$(" to after ")"; empty in a Dockerfile's words
  std::vector<Oddity> oddities;

  bool at_end() const { return at >= text.size(); }
  std::string_view rest() const { return std::string_view(text.value()).substr(std::min(at, text.size())); }
  bool take(std::string_view start);
  void note_bash_only(std::size_t from, std::string what);
  [[noreturn]] void fail(std::size_t from, std::string what) const;

  // Up to the first unquoted character of `stops`. As `quoted`, quotes are ordinary characters.
  Word read(std::string_view stops, bool quoted = false);

 private:
  void read_parts(std::string_view stops, bool quoted, std::vector<Part>& parts);
  void add_literal(bool quoted, std::vector<Part>& parts);
  void read_escape(bool quoted, std::vector<Part>& parts);
  void read_quotes(std::vector<Part>& parts);
  void read_dollar(bool quoted, std::vector<Part>& parts);
  void read_braces(Part& part);
  void read_backticks(bool quoted, std::vector<Part>& parts);
};

}  // namespace gfxstack::dockerfile
