#include "domain/report/manual.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "base/util/lists.hpp"
#include "base/util/text.hpp"
#include "domain/report/example_text.hpp"
#include "domain/report/table.hpp"

namespace gfxstack::report {
namespace {

struct ExampleWords {
  const char* noun;
  const char* key_suffix;
};

// In the order of ExampleKind.
constexpr std::array<ExampleWords, 4> kExampleWords{
    {{"An image", ""}, {"A Dockerfile", "_recipe"}, {"A host", "_host"}, {"A test", "_run"}}};

const ExampleWords& words_for(const Examples& examples) {
  return kExampleWords.at(static_cast<std::size_t>(examples.kind));
}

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

// A Dockerfile is shown as it is. Any other example is shown as a list of sentences.
std::string example_as_text(ExampleKind kind, std::string_view example) {
  if (kind == ExampleKind::recipe) return indented(example, "  ");
  std::string text;
  for (const std::string& sentence : describe_example(kind, example))
    text += wrapped(sentence, "    ").replace(0, 3, "  -");
  return text;
}

std::string example_as_markdown(ExampleKind kind, std::string_view example) {
  if (kind == ExampleKind::recipe) return "```dockerfile\n" + indented(example, "") + "```\n";
  std::string text;
  for (const std::string& sentence : describe_example(kind, example)) text += "- " + markdown_prose(sentence) + "\n";
  return text;
}

}  // namespace

void merge(Manual& manual, const Manual& more) {
  for (const ManualEntry& entry : more) {
    const auto known = std::ranges::find(manual, entry.id, &ManualEntry::id);
    if (known == manual.end()) {
      manual.push_back(entry);
    } else {
      util::append(known->examples, entry.examples);
    }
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
  std::string text = fmt::format("{}: {}\n", style.paint(entry.id, kBold), entry.summary) +
                     section("Why it matters", wrapped(entry.why, "  ")) +
                     section("What to do", wrapped(entry.remedy, "  "));
  for (const Examples& examples : entry.examples)
    text += section(fmt::format("{} that triggers it", words_for(examples).noun),
                    example_as_text(examples.kind, examples.bad)) +
            section("One that does not", example_as_text(examples.kind, examples.good));
  return text;
}

std::string to_markdown(const ManualEntry& entry) {
  std::string text =
      fmt::format("## {}\n\n**Finds:** {}.\n\n{}\n**Remedy:** {}.\n", entry.id, markdown_prose(entry.summary),
                  wrapped(markdown_prose(entry.why), ""), markdown_prose(entry.remedy));
  for (const Examples& examples : entry.examples)
    text += fmt::format("\n{} that triggers it:\n\n{}\nOne that does not:\n\n{}", words_for(examples).noun,
                        example_as_markdown(examples.kind, examples.bad),
                        example_as_markdown(examples.kind, examples.good));
  return text;
}

util::Value to_value(const ManualEntry& entry) {
  util::Value::Object members{
      {"id", entry.id}, {"summary", entry.summary}, {"why", entry.why}, {"remedy", entry.remedy}};
  for (const ExampleWords& words : kExampleWords) {
    Examples found;
    for (const Examples& examples : entry.examples)
      if (&words_for(examples) == &words) found = examples;
    members.emplace_back(fmt::format("bad{}", words.key_suffix), util::or_null(std::string(found.bad)));
    members.emplace_back(fmt::format("good{}", words.key_suffix), util::or_null(std::string(found.good)));
  }
  return members;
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
      "`gfxstack explain ID` prints the same entries. The test suite runs every example: Dockerfiles for `lint`,\n"
      "small made-up images for `check` and `test`, and made-up hosts for `doctor`. The images of `test`\n"
      "have HIP 5.7.\n\n"
      "| rule | finds |\n|---|---|\n";
  for (const ManualEntry& entry : manual)
    text += fmt::format("| [{0}](#{0}) | {1} |\n", entry.id, markdown_prose(entry.summary));
  for (const ManualEntry& entry : manual) text += "\n" + to_markdown(entry);
  return text;
}

}  // namespace gfxstack::report
