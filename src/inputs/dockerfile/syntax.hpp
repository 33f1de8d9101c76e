#pragma once

// A shell script as a tree.

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "inputs/dockerfile/text.hpp"

namespace gfxstack::dockerfile {

inline constexpr std::size_t kDeepestNesting = 50;

struct Pipeline;
using Chain = std::vector<Pipeline>;  // joined by && and ||
using List = std::vector<Chain>;

struct Part {
  enum class Kind { literal, variable, command, unknown };

  Kind kind = Kind::literal;
  bool is_quoted = false;
  Span span;
  Text text;              // or the variable's name
  std::string operation;  // the ":-" of ${A:-b}
  std::vector<Part> operand;
  std::shared_ptr<List> script;
};

struct Word {
  std::vector<Part> parts;
  Span span;

  // Its text if it is one unquoted literal, as keywords are; otherwise empty.
  std::string_view plain() const {
    const bool is_plain = parts.size() == 1 && parts[0].kind == Part::Kind::literal && !parts[0].is_quoted;
    return is_plain ? std::string_view(parts[0].text.value()) : "";
  }
};

struct Redirect {
  std::string operation;  // with the descriptor's number, if it has one
  Span span;
  std::shared_ptr<Word> target;  // or the here-document, which is read later
};

struct Node {
  enum class Kind { simple, group, subshell, condition, loop, for_each, choice, function, opaque };

  Kind kind = Kind::simple;
  Span span;
  std::vector<Word> words;  // for_each: the name, then the items. choice: the subject. function: the name
  std::vector<Redirect> redirects;
  std::vector<List> lists;                  // condition: tests and bodies by turns, then perhaps the else
  std::vector<std::vector<Word>> patterns;  // choice: those of each list
};

struct Pipeline {
  bool follows_or = false;
  bool is_negated = false;
  std::vector<Node> commands;
};

// Something in a script's text that its author will not have meant, or that only Bash knows.
struct Oddity {
  enum class Kind { stray_keyword, syntax_error, bash_only };

  Kind kind;
  Span span;
  std::string what;
};

struct Script {
  List list;  // as far as it could be read
  std::vector<Oddity> oddities;
};

// Nesting beyond the limit is an Error.
Script parse_shell(const Text& text, std::size_t depth = 0);

}  // namespace gfxstack::dockerfile
