#include "inputs/dockerfile/expander.hpp"

#include "base/util/text.hpp"

namespace gfxstack::dockerfile {
namespace {

// Matching a pattern at every length costs the square of this.
constexpr std::size_t kLongestTrimmed = 256;

std::string without_match(const std::string& value, const std::string& operation, const std::string& pattern) {
  if (value.size() > kLongestTrimmed || pattern.size() > kLongestTrimmed) return std::string(kUnknownText);
  for (std::size_t i = 0; i <= value.size(); ++i) {
    const std::size_t length = operation.size() == 2 ? value.size() - i : i;
    const std::size_t rest = value.size() - length;
    if (operation[0] == '#' && util::glob_match(pattern, value.substr(0, length))) return value.substr(length);
    if (operation[0] == '%' && util::glob_match(pattern, value.substr(rest))) return value.substr(0, rest);
  }
  return value;
}

std::string with_replacement(std::string value, bool everywhere, const std::string& operand) {
  const std::string from = operand.substr(0, operand.find('/'));
  const std::string to = operand.substr(std::min(from.size() + 1, operand.size()));
  if (from.empty() || to.size() > kLongestTrimmed || from.find_first_of("*?[#%") != std::string::npos)
    return std::string(kUnknownText);
  if (everywhere) return util::replace_all(value, from, to);
  const std::size_t at = value.find(from);
  return at == std::string::npos ? value : value.replace(at, from.size(), to);
}

}  // namespace

void Budget::spend_command() {
  if (++commands_ > kMostCommands)
    throw util::Error("it runs more than the limit of " + std::to_string(kMostCommands) + " steps and commands");
}

void Budget::spend_bytes(std::size_t count) {
  bytes_ += count;
  if (bytes_ > kMostExpandedBytes)
    throw util::Error("it expands to more than the limit of " + util::human_bytes(kMostExpandedBytes));
}

std::string Expander::value_of(const Part& part) const {
  const std::string& operation = part.operation;
  const std::optional<std::string> value = variables[part.text.value()].value;
  const bool is_unset = !value && on_unset(part);
  const std::string operand = text_of(part.operand).value();
  const bool is_absent = is_unset || (operation.starts_with(':') && value == "");
  if (!value && !is_unset) return std::string(kUnknownText);
  if (operation.ends_with('-') || operation.ends_with('=')) return is_absent ? operand : *value;
  if (operation.ends_with('+')) return is_absent ? "" : value == kUnknownText ? *value : operand;
  // An argument with no default may be given one, and a base sets PATH and HOME at least.
  if (!value) return std::string(kUnknownText);
  if (operation.empty() || operation.ends_with('?')) return *value;
  if (!is_known(*value) || !is_known(operand)) return std::string(kUnknownText);
  budget.spend_bytes(value->size() * (1 + operand.size()));
  return operation[0] == '/' ? with_replacement(*value, operation == "//", operand)
                             : without_match(*value, operation, operand);
}

Text Expander::text_of(const Part& part) const {
  Text text;
  if (part.kind == Part::Kind::literal) text = part.text;
  if (part.kind == Part::Kind::variable) text.add(value_of(part), part.span.begin);
  if (part.kind == Part::Kind::command) text.add(substitute(*part.script), part.span.begin);
  if (part.kind == Part::Kind::unknown) text.add(kUnknown, part.span.begin);
  budget.spend_bytes(text.size() + 1);
  return text;
}

Text Expander::text_of(const std::vector<Part>& parts) const {
  Text text;
  for (const Part& part : parts) text.add(text_of(part));
  return text;
}

Text Expander::whole(const Word& word) const { return text_of(word.parts); }

std::vector<Text> Expander::fields(const Word& word) const {
  // A field takes about as much memory as this much text.
  constexpr std::size_t kCostOfField = 16;
  std::vector<Text> fields;
  bool is_open = false;
  const auto open = [&]() -> Text& {
    if (!std::exchange(is_open, true)) {
      budget.spend_bytes(kCostOfField);
      fields.emplace_back();
    }
    return fields.back();
  };
  for (const Part& part : word.parts) {
    const Text text = text_of(part);
    if (part.kind == Part::Kind::literal || (part.is_quoted && part.text.value() != "@")) {
      open().add(text);
      continue;
    }
    for (const char c : text.value()) {
      is_open = is_open && !is_blank(c) && c != '\n';
      if (!is_blank(c) && c != '\n') open().add(c, part.span.begin);
    }
  }
  return fields;
}

std::vector<Word> brace_alternatives(const Word& word) {
  constexpr std::size_t kLongestWord = 1000;
  std::vector<Word> words;
  for (std::size_t i = 0; i < word.parts.size() && words.empty(); ++i) {
    const Text& text = word.parts[i].text;
    if (word.parts[i].kind != Part::Kind::literal || word.parts[i].is_quoted) continue;
    const std::size_t close = text.value().find('}');
    const std::size_t open = close == std::string::npos ? close : text.value().rfind('{', close);
    if (open == std::string::npos || text.value().find(',', open) > close) continue;
    if (word.span.end - word.span.begin > kLongestWord) return {};
    for (std::size_t begin = open + 1; begin <= close;) {
      const std::size_t end = std::min(text.value().find(',', begin), close);
      Text& changed = words.emplace_back(word).parts[i].text = text.part(0, open);
      changed.add(text.part(begin, end));
      changed.add(text.part(close + 1));
      begin = end + 1;
    }
  }
  return words;
}

}  // namespace gfxstack::dockerfile
