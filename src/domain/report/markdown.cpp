#include "domain/report/markdown.hpp"

#include <fmt/core.h>

#include "base/util/text.hpp"

namespace gfxstack::report {
namespace {

// Returns a run of backticks that is longer than any in the text.
std::string fence_for(std::string_view text, std::size_t shortest) {
  std::size_t run = 0;
  for (const char c : text) {
    run = c == '`' ? run + 1 : 0;
    shortest = std::max(shortest, run + 1);
  }
  return fmt::format("{:`<{}}", "", shortest);
}

}  // namespace

std::string code_span(std::string_view text) {
  if (text.empty()) return "";
  // A bar would end a table's cell even inside a span.
  const std::string shown = util::replace_all(util::printable(text), "|", "\\x7c");
  return fmt::format("{0}{1}{2}{1}{0}", fence_for(shown, 1), util::contains(shown, "`") ? " " : "", shown);
}

std::string code_block(std::string_view lines) {
  return fmt::format("{0}text\n{1}{2}{0}\n", fence_for(lines, 3), lines, lines.ends_with('\n') ? "" : "\n");
}

std::string markdown_table(const MarkdownRows& rows) {
  std::string table;
  for (const std::vector<std::string>& row : rows) {
    table += "| " + util::join(row, " | ") + " |\n";
    if (&row == rows.data()) table += "|" + util::join(std::vector<std::string>(row.size(), "---"), "|") + "|\n";
  }
  return table;
}

std::string markdown_cell(Support support, std::string_view words) {
  return fmt::format("{0}{1}{0}", support < Support::partial ? "**" : "", words);
}

}  // namespace gfxstack::report
