#include "inputs/dockerfile/word.hpp"

#include <algorithm>
#include <cctype>

#include "base/util/lists.hpp"

namespace gfxstack::dockerfile {
namespace {

bool is_name_character(char c) { return std::isalnum(static_cast<unsigned char>(c)) != 0 || c == '_'; }
bool is_digit(char c) { return c >= '0' && c <= '9'; }
bool is_among(char c, std::string_view characters) { return characters.find(c) != std::string_view::npos; }

std::size_t length_of_name(std::string_view text) {
  if (!text.empty() && (is_digit(text[0]) || is_among(text[0], "@*#?$!-"))) return 1;
  return static_cast<std::size_t>(std::ranges::find_if_not(text, is_name_character) - text.begin());
}

}  // namespace

std::vector<Text> raw_words(const Text& text, char escape) {
  std::vector<Text> words;
  const std::string& value = text.value();
  for (std::size_t at = 0; at < value.size(); ++at) {
    if (is_blank(value[at])) continue;
    const std::size_t begin = at;
    for (char quote = 0; at < value.size() && (quote != 0 || !is_blank(value[at])); ++at) {
      if (value[at] == escape && quote != '\'') {
        ++at;
      } else if (quote == 0 ? is_among(value[at], "'\"") : value[at] == quote) {
        quote = quote == 0 ? value[at] : '\0';
      }
    }
    words.push_back(text.part(begin, at));
  }
  return words;
}

Word dockerfile_word(const Text& text, char escape) try {
  return WordReader{.text = text, .escape = escape}.read("");
} catch (const ShellSyntaxError&) {
  return {.parts = {{.kind = Part::Kind::unknown, .span = text.span()}}, .span = text.span()};
}

Nesting::Nesting(std::size_t& depth) : depth_(depth) {
  // One level, such as $(...), is counted as a word, a list and a command, and so is the outermost command.
  constexpr std::size_t kCountsOfOneLevel = 4;
  if (depth_ >= kCountsOfOneLevel * (kDeepestNesting + 1))
    throw util::Error("it nests deeper than the limit of " + std::to_string(kDeepestNesting));
  ++depth_;
}

bool WordReader::take(std::string_view start) {
  if (!rest().starts_with(start)) return false;
  at += start.size();
  return true;
}

void WordReader::note_bash_only(std::size_t from, std::string what) {
  oddities.push_back({Oddity::Kind::bash_only, text.span(from, at), std::move(what)});
}

void WordReader::fail(std::size_t from, std::string what) const {
  throw ShellSyntaxError{{Oddity::Kind::syntax_error, text.span(from, std::max(at, from + 1)), std::move(what)}};
}

Word WordReader::read(std::string_view stops, bool quoted) {
  const std::size_t begin = at;
  Word word;
  read_parts(stops, quoted, word.parts);
  word.span = text.span(begin, at);
  return word;
}

void WordReader::read_parts(std::string_view stops, bool quoted, std::vector<Part>& parts) {
  const Nesting nesting(depth);
  while (!at_end() && !is_among(rest()[0], stops)) {
    const char c = rest()[0];
    if (c == escape) {
      read_escape(quoted, parts);
    } else if (!quoted && is_among(c, "'\"")) {
      read_quotes(parts);
    } else if (c == '$') {
      read_dollar(quoted, parts);
    } else if (c == '`' && read_substitution) {
      read_backticks(quoted, parts);
    } else {
      add_literal(quoted, parts);
    }
  }
}

void WordReader::add_literal(bool quoted, std::vector<Part>& parts) {
  if (parts.empty() || parts.back().kind != Part::Kind::literal || parts.back().is_quoted != quoted)
    parts.push_back({.is_quoted = quoted});
  parts.back().text.add(rest()[0], text.origin(at));
  ++at;
}

void WordReader::read_escape(bool quoted, std::vector<Part>& parts) {
  const char next = rest().size() > 1 ? rest()[1] : '\n';
  if (next == '\n') {
    at = std::min(at + 2, text.size());
    return;
  }
  if (!quoted || next == escape || is_among(next, read_substitution ? "$\"`" : "$\"")) ++at;
  add_literal(true, parts);
}

void WordReader::read_quotes(std::vector<Part>& parts) {
  const std::size_t begin = at++;
  const std::string_view quote = std::string_view(text.value()).substr(begin, 1);
  parts.push_back({.is_quoted = true});
  if (quote == "\"") read_parts(quote, true, parts);
  while (!at_end() && !rest().starts_with(quote)) add_literal(true, parts);
  if (!take(quote)) fail(begin, "this quote is never closed");
}

void WordReader::read_dollar(bool quoted, std::vector<Part>& parts) {
  const std::size_t begin = at;
  Part part{.kind = Part::Kind::unknown, .is_quoted = quoted};
  const std::size_t length = length_of_name(rest().substr(1));
  if (read_substitution && take("$((")) {
    for (int open = 2; open > 0; ++at) {
      if (at_end()) fail(begin, "this $(( is never closed");
      open += rest()[0] == '(' ? 1 : rest()[0] == ')' ? -1 : 0;
    }
  } else if (read_substitution && take("$(")) {
    part.kind = Part::Kind::command;
    part.script = std::make_shared<List>(read_substitution());
  } else if (read_substitution && !quoted && take("$'")) {
    while (!take("'")) {
      if (at_end()) fail(begin, "this quote is never closed");
      at += rest()[0] == '\\' ? 2U : 1U;
    }
  } else if (take("${")) {
    read_braces(part);
  } else if (length > 0) {
    part.kind = Part::Kind::variable;
    part.text = text.part(at + 1, at + 1 + length);
    at += 1 + length;
  } else {
    return add_literal(quoted, parts);
  }
  part.span = text.span(begin, at);
  parts.push_back(std::move(part));
}

void WordReader::read_braces(Part& part) {
  const std::size_t begin = at - 2;
  const std::size_t length = length_of_name(rest());
  part.text = text.part(at, at + length);
  at += length;
  for (const char* operation : {":-", ":+", ":=", ":?", "##", "%%", "//", "-", "+", "=", "?", "#", "%", "/"})
    if (part.operation.empty() && take(operation)) part.operation = operation;
  const bool is_understood = length > 0 && (!part.operation.empty() || rest().starts_with('}'));
  const bool is_bash_only = part.operation.starts_with('/') || part.text.value() == "!" ||
                            (!is_understood && !at_end() && is_among(rest()[0], ":[^,"));
  while (!at_end() && !rest().starts_with('}')) {
    read_parts("}\"", part.is_quoted, part.operand);
    if (rest().starts_with('"')) read_quotes(part.operand);
  }
  if (!take("}")) fail(begin, "this ${ is never closed");
  if (is_bash_only) note_bash_only(begin, "this expansion");
  if (is_understood) part.kind = Part::Kind::variable;
}

void WordReader::read_backticks(bool quoted, std::vector<Part>& parts) {
  const std::size_t begin = at++;
  Text inside;
  for (; !take("`"); ++at) {
    if (at_end()) fail(begin, "this ` is never closed");
    if (rest().size() > 1 && rest()[0] == '\\' && is_among(rest()[1], "`$\\")) ++at;
    inside.add(rest()[0], text.origin(at));
  }
  parts.push_back({.kind = Part::Kind::command,
                   .is_quoted = quoted,
                   .span = text.span(begin, at),
                   .script = std::make_shared<List>(parse_shell(inside, depth).list)});
}

}  // namespace gfxstack::dockerfile
