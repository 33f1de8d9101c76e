#include "commands/render/shell.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "base/util/names.hpp"
#include "base/util/text.hpp"
#include "inputs/spec/names.hpp"

namespace gfxstack::render {
namespace {

std::string escaped(std::string_view text) {
  std::string result;
  for (const char c : text) {
    if (c == '"' || c == '$' || c == '`' || c == '\\') result += '\\';
    result += c;
  }
  return result;
}

}  // namespace

std::string_view leading_reference(std::string_view text) {
  const std::size_t end = text.find('}');
  if (!text.starts_with("${") || end == std::string_view::npos) return {};
  const std::string_view name = text.substr(2, end - 2);
  return util::is_variable_name(name) ? name : std::string_view();
}

std::string shell_command(const std::vector<std::string>& argv) {
  std::vector<std::string> words(argv.size());
  std::ranges::transform(argv, words.begin(), util::shell_quote);
  return util::join(words, " ");
}

std::string literal_word(std::string_view text) {
  return util::shell_quote(text) == text ? std::string(text) : '"' + escaped(text) + '"';
}

std::string export_line(const std::string& name, std::string_view value) {
  // A reference that is a whole element takes the colon before it along. The first element is lent one.
  const std::string_view first = leading_reference(value);
  const bool lends_colon = !first.empty() && value.substr(first.size() + 3).starts_with(':');
  const std::string text = (lends_colon ? ":" : "") + std::string(value);
  std::string word;
  for (std::string_view rest = text; !rest.empty();) {
    const std::size_t colon = rest[0] == ':' ? 1 : 0;
    const std::string_view variable = leading_reference(rest.substr(colon));
    const std::size_t length = variable.empty() ? 1 : colon + variable.size() + 3;
    if (variable.empty()) {
      word += escaped(rest.substr(0, 1));
    } else if (colon == 1 && (length == rest.size() || rest[length] == ':')) {
      word += fmt::format("${{{0}:+:${0}}}", variable);
    } else {
      word += rest.substr(0, length);
    }
    rest.remove_prefix(length);
  }
  return fmt::format("export {}=\"{}\"", name, word) + (lends_colon ? fmt::format("; {0}=${{{0}#:}}", name) : "");
}

std::string quoted_lines(std::string_view text) {
  std::string arguments;
  while (!text.empty()) {
    const std::size_t end = std::min(text.find('\n'), text.size());
    arguments += " \\\n      '" + util::replace_all(text.substr(0, end), "'", R"('\'')") + "'";
    text.remove_prefix(std::min(end + 1, text.size()));
  }
  return arguments;
}

}  // namespace gfxstack::render
