#include "domain/report/manual.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "base/util/text.hpp"
#include "domain/report/table.hpp"

namespace gfxstack::report {
namespace {

std::string indented(std::string_view lines, std::string_view margin) {
  std::string text;
  for (const std::string_view line : util::split(lines, "\n")) text += fmt::format("{}{}\n", margin, line);
  return text;
}

// Outside code spans, Markdown would take these for emphasis, tags or the edge of a cell.
std::string markdown_prose(std::string_view prose) {
  std::string text;
  bool in_code = false;
  for (const char c : prose) {
    if (c == '`') in_code = !in_code;
    if (!in_code && (c == '*' || c == '<' || c == '|' || c == '$')) text += '\\';
    text += c;
  }
  return text;
}

}  // namespace

void merge(Manual& manual, const Manual& more) {
  for (const ManualEntry& entry : more) {
    const auto known = std::ranges::find(manual, entry.id, &ManualEntry::id);
    ManualEntry& merged = known == manual.end() ? manual.emplace_back(entry) : *known;
    merged.bad_recipe = entry.bad_recipe;
    merged.good_recipe = entry.good_recipe;
  }
}

const ManualEntry* find_entry(const Manual& manual, std::string_view id) {
  const auto found = std::ranges::find(manual, id, &ManualEntry::id);
  return found == manual.end() ? nullptr : &*found;
}

std::string suggest_rule(const Manual& manual, std::string_view id) {
  constexpr std::size_t kShortestPart = 4;
  constexpr std::size_t kMostOffered = 4;
  std::vector<std::string> ids;
  for (const ManualEntry& entry : manual) ids.emplace_back(entry.id);
  std::vector<std::string> close = util::nearest(id, ids);
  if (close.empty() && id.size() >= kShortestPart)
    for (const std::string& other : ids)
      if (util::contains(other, util::lower(id)) && close.size() < kMostOffered) close.push_back(other);
  return close.empty() ? "" : "did you mean " + util::join_words(close, "or") + "?";
}

std::string to_text(const ManualEntry& entry, const TextStyle& style) {
  const auto section = [&](std::string_view title, const std::string& body) {
    return body.empty() ? "" : fmt::format("\n{}\n{}", style.paint(title, kBold), body);
  };
  return fmt::format("{}: {}\n", style.paint(entry.id, kBold), entry.summary) +
         section("Why it matters", wrapped(entry.why, "  ")) + section("What to do", wrapped(entry.remedy, "  ")) +
         section("An image that draws it", indented(entry.bad, "  ")) +
         section("One that does not", indented(entry.good, "  ")) +
         section("A recipe that draws it", indented(entry.bad_recipe, "  ")) +
         section("One that does not", indented(entry.good_recipe, "  "));
}

std::string to_markdown(const ManualEntry& entry) {
  std::string text =
      fmt::format("## {}\n\n**Finds:** {}.\n\n{}\n**Remedy:** {}.\n", entry.id, markdown_prose(entry.summary),
                  wrapped(markdown_prose(entry.why), ""), markdown_prose(entry.remedy));
  if (!entry.bad.empty())
    text += fmt::format("\n```text\n# draws it\n{}\n# does not\n{}```\n", indented(entry.bad, ""),
                        indented(entry.good, ""));
  if (!entry.bad_recipe.empty())
    text += fmt::format("\n```dockerfile\n# draws it\n{}\n# does not\n{}```\n", entry.bad_recipe, entry.good_recipe);
  return text;
}

util::Value to_value(const ManualEntry& entry) {
  return util::Value::Object{{"id", entry.id},
                             {"summary", entry.summary},
                             {"why", entry.why},
                             {"remedy", entry.remedy},
                             {"bad", util::or_null(std::string(entry.bad))},
                             {"good", util::or_null(std::string(entry.good))},
                             {"bad_recipe", util::or_null(std::string(entry.bad_recipe))},
                             {"good_recipe", util::or_null(std::string(entry.good_recipe))}};
}

std::string index_text(const Manual& manual, const TextStyle& style) {
  std::vector<std::vector<Cell>> rows;
  for (const ManualEntry& entry : manual)
    rows.push_back({{std::string(entry.id), kBold}, {std::string(entry.summary)}});
  return table_text(rows, style);
}

std::string to_markdown(const Manual& manual) {
  std::string text =
      "# Rules\n\n"
      "<!-- Generated: build/release/gfxstack explain --format markdown > docs/rules.md -->\n\n"
      "`gfxstack explain ID` prints the same entries. The examples are Dockerfiles for `lint`, and for `check` small "
      "images, "
      "one\nfile or setting a line, in the notation of [architecture.md](architecture.md#adding-things).\n\n"
      "| rule | finds |\n|---|---|\n";
  for (const ManualEntry& entry : manual)
    text += fmt::format("| [{0}](#{0}) | {1} |\n", entry.id, markdown_prose(entry.summary));
  for (const ManualEntry& entry : manual) text += "\n" + to_markdown(entry);
  return text;
}

}  // namespace gfxstack::report
