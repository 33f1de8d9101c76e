#include "commands/render/shell.hpp"

#include <fmt/core.h>
#include <algorithm>
#include "base/util/names.hpp"
#include "base/util/text.hpp"

namespace gfxstack::render {
namespace {

std::string escaped_for_shell(std::string_view text) { return escaped(text, "\"$`\\"); }

// Returns NAME if the text starts with ${NAME}.
std::string_view leading_reference(std::string_view text) {
  const std::size_t end = text.find('}');
  if (!text.starts_with("${") || end == std::string_view::npos) return {};
  const std::string_view name = text.substr(2, end - 2);
  return util::is_variable_name(name) ? name : std::string_view();
}

bool is_reference(std::string_view element) {
  return element.size() > 3 && leading_reference(element).size() + 3 == element.size();
}

std::vector<std::string_view> elements_of(std::string_view value) {
  std::vector<std::string_view> elements;
  for (std::size_t start = 0, end = 0; start <= value.size(); start = end + 1) {
    end = std::min(value.find(':', start), value.size());
    elements.push_back(value.substr(start, end - start));
  }
  return elements;
}

std::string escaped_around_references(std::string_view text, std::string (*escape)(std::string_view)) {
  std::string result;
  while (!text.empty()) {
    const std::size_t length = leading_reference(text).empty() ? 0 : leading_reference(text).size() + 3;
    result += length == 0 ? escape(text.substr(0, 1)) : std::string(text.substr(0, length));
    text.remove_prefix(std::max<std::size_t>(length, 1));
  }
  return result;
}

}  // namespace

std::string shell_command(const std::vector<std::string>& argv) {
  std::vector<std::string> words(argv.size());
  std::ranges::transform(argv, words.begin(), util::shell_quote);
  return util::join(words, " ");
}

std::string escaped(std::string_view text, std::string_view special) {
  std::string result;
  for (const char c : text) {
    if (special.find(c) != std::string_view::npos) result += '\\';
    result += c;
  }
  return result;
}

std::string literal_word(std::string_view text) {
  return util::shell_quote(text) == text ? std::string(text) : '"' + escaped_for_shell(text) + '"';
}

std::string with_references(std::string_view value, std::string (*escape)(std::string_view)) {
  const std::vector<std::string_view> elements = elements_of(value);
  // A reference carries its colon on the side of the first element that is surely there, or else of the last one.
  const auto anchor = std::min(std::ranges::find_if_not(elements, is_reference), elements.end() - 1);
  std::string text;
  for (auto element = elements.begin(); element != elements.end(); ++element) {
    if (element == anchor || !is_reference(*element)) {
      text += (element == anchor ? "" : ":") + escaped_around_references(*element, escape);
    } else {
      text += element < anchor ? fmt::format("${{{0}:+${0}:}}", leading_reference(*element))
                               : fmt::format("${{{0}:+:${0}}}", leading_reference(*element));
    }
  }
  return text;
}

std::string export_line(const std::string& name, std::string_view value) {
  const std::vector<std::string_view> elements = elements_of(value);
  // In a list of nothing but references, the last one may be empty too, and then a colon is left over.
  const bool may_end_in_colon = elements.size() > 1 && std::ranges::all_of(elements, is_reference);
  return fmt::format("export {}=\"{}\"", name, with_references(value, escaped_for_shell)) +
         (may_end_in_colon ? fmt::format("; {0}=${{{0}%:}}", name) : "");
}

}  // namespace gfxstack::render
