// Lines to instructions, by the rules of BuildKit's parser.

#include <algorithm>
#include <array>
#include <cctype>

#include "base/util/lists.hpp"
#include "base/util/text.hpp"
#include "base/util/value.hpp"
#include "inputs/dockerfile/recipe.hpp"
#include "inputs/dockerfile/word.hpp"

namespace gfxstack::dockerfile {
namespace {

constexpr std::array<std::string_view, 18> kKeywords{
    "ADD",   "ARG",        "CMD",     "COPY", "ENTRYPOINT", "ENV",        "EXPOSE", "FROM",   "HEALTHCHECK",
    "LABEL", "MAINTAINER", "ONBUILD", "RUN",  "SHELL",      "STOPSIGNAL", "USER",   "VOLUME", "WORKDIR"};

std::optional<std::vector<Text>> json_list(const Text& text) try {
  if (!text.value().starts_with('[')) return std::nullopt;
  std::vector<Text> items;
  std::size_t at = 0;
  for (const std::string& item : util::parse_json(text.value()).strings()) {
    // One with escapes is not found, and is placed where the search began.
    const std::size_t start = std::min(text.value().find('"', at), text.size() - 1) + 1;
    const bool is_verbatim = text.value().compare(start, item.size(), item) == 0;
    items.push_back(is_verbatim ? text.part(start, start + item.size()) : Text());
    if (!is_verbatim) items.back().add(item, text.origin(start));
    at = start + item.size() + 1;
  }
  return items;
} catch (const util::FormatError&) {
  return std::nullopt;  // `RUN [ -d x ]` is a shell's
}

struct DocumentMark {
  std::string name;
  bool strips_tabs = false;
};

std::vector<DocumentMark> document_marks(const std::vector<Text>& words) {
  std::vector<DocumentMark> marks;
  for (std::size_t i = 0; i < words.size(); ++i) {
    std::string_view word = words[i].value();
    word.remove_prefix(std::min(word.find_first_not_of("0123456789"), word.size()));
    if (!word.starts_with("<<")) continue;
    const bool strips_tabs = word.starts_with("<<-");
    word.remove_prefix(strips_tabs ? 3 : 2);
    if (word.empty() && i + 1 < words.size()) word = words[i + 1].value();
    if (!word.empty() && !util::contains(word, "<"))
      marks.push_back({util::join(util::split(word, "'\"\\"), ""), strips_tabs});
  }
  return marks;
}

class DockerfileParser {
 public:
  DockerfileParser(Recipe& recipe, const std::string& name) : recipe_(recipe), name_(name), lines_(recipe.source) {}

  void run() {
    read_directives();
    while (next_ < lines_.count()) {
      if (!is_empty(next_)) {
        add(read_instruction());
      } else {
        ++next_;
      }
    }
    if (recipe_.stages.empty()) refuse(util::trim(recipe_.source).empty() ? "it is empty" : "it has no FROM");
  }

 private:
  [[noreturn]] void refuse(const std::string& why) const {
    throw NotARecipe(name_ + " is not a Dockerfile or an Apptainer definition: " + why,
                     "one starts with FROM or ARG, the other with Bootstrap:");
  }

  [[noreturn]] void fail(std::size_t line, const std::string& what, const std::string& help = "") const {
    throw util::FormatError(name_ + ":" + std::to_string(line + 1) + ": " + what, help);
  }

  bool is_empty(std::size_t line) const {
    const std::string_view text = util::trim(lines_[line]);
    return text.empty() || text.starts_with('#');
  }

  void read_directives() {
    for (; next_ < lines_.count(); ++next_) {
      const std::string_view line = util::trim(lines_[next_]);
      const std::size_t equals = line.find('=');
      if (!line.starts_with('#') || equals == std::string_view::npos) return;
      const std::string key = util::lower(util::trim(line.substr(1, equals - 1)));
      const std::string_view value = util::trim(line.substr(equals + 1));
      if (value.empty() || !is_one_of(key, {"syntax", "escape", "check"})) return;
      if (key != "escape") continue;
      if (value != "\\" && value != "`") fail(next_, "the escape character must be \\ or `");
      recipe_.escape = value[0];
    }
  }

  Text read_joined_lines() {
    Text text;
    for (bool continues = true; continues && next_ < lines_.count(); ++next_) {
      if (is_empty(next_)) continue;
      const std::string_view line = lines_[next_];
      const std::size_t last = line.find_last_not_of(kBlanks);
      continues = last != std::string_view::npos && line[last] == recipe_.escape &&
                  (last == 0 || line[last - 1] != recipe_.escape);
      text.add(
          Text::of(recipe_.source, lines_.begin(next_), continues ? lines_.begin(next_) + last : lines_.end(next_)));
    }
    return text.trimmed();
  }

  Instruction read_instruction() {
    const std::size_t line = next_;
    const Text text = read_joined_lines();
    const std::vector<Text> words = raw_words(text, recipe_.escape);
    Instruction instruction{.keyword = words.empty() ? "" : words[0].value(), .span = text.span()};
    std::ranges::transform(instruction.keyword, instruction.keyword.begin(),
                           [](unsigned char c) { return static_cast<char>(std::toupper(c)); });
    if (recipe_.stages.empty() && !is_one_of(instruction.keyword, {"FROM", "ARG"}))
      refuse("line " + std::to_string(line + 1) + " starts with '" + util::one_line(text.value(), 30) + "'");
    if (!util::has(kKeywords, instruction.keyword))
      fail(line, "unknown instruction '" + util::one_line(words.empty() ? "" : words[0].value(), 30) + "'",
           "if it continues the line before, end that one with " + std::string(1, recipe_.escape));

    std::size_t at = words[0].size();
    for (std::size_t i = 1; i < words.size() && words[i].value().starts_with("--"); ++i) {
      at = text.value().find_first_not_of(kBlanks, at) + words[i].size();
      if (words[i].value() == "--") break;
      instruction.flags.push_back(words[i]);
    }
    instruction.text = text.part(at).trimmed();
    if (is_one_of(instruction.keyword, {"RUN", "COPY", "ADD", "CMD", "ENTRYPOINT", "SHELL", "VOLUME"}))
      instruction.list = json_list(instruction.text);
    if (!instruction.list && is_one_of(instruction.keyword, {"RUN", "COPY", "ADD", "ONBUILD"}))
      read_documents(instruction, line);
    require_well_formed(instruction, line);
    return instruction;
  }

  void read_documents(Instruction& instruction, std::size_t line) {
    const std::vector<Text> words = raw_words(instruction.text, '\\');
    const std::size_t first = next_;
    for (const DocumentMark& mark : document_marks(words)) {
      Text& body = instruction.documents.emplace_back();
      for (;; ++next_) {
        if (next_ == lines_.count()) fail(line, "the here-document " + util::one_line(mark.name, 30) + " has no end");
        const std::string_view whole = lines_[next_];
        const std::size_t tabs = mark.strips_tabs ? std::min(whole.find_first_not_of('\t'), whole.size()) : 0;
        if (whole.substr(tabs) == mark.name) break;
        body.add(Text::of(recipe_.source, lines_.begin(next_) + tabs, lines_.end(next_) + 1));
      }
      instruction.span.end = static_cast<std::uint32_t>(lines_.end(next_++));
    }
    if (instruction.keyword != "RUN" || instruction.documents.empty()) return;
    const bool is_only_mark = words.size() == 1 || (words.size() == 2 && is_one_of(words[0].value(), {"<<", "<<-"}));
    if (is_only_mark) {
      instruction.text = instruction.documents[0];
    } else {
      instruction.text.add(Text::of(recipe_.source, lines_.begin(first) - 1, instruction.span.end));
    }
    instruction.documents.clear();
  }

  void require_well_formed(const Instruction& instruction, std::size_t line) const {
    const std::string& keyword = instruction.keyword;
    if (keyword == "SHELL" && (!instruction.list || instruction.list->empty()))
      fail(line, "SHELL needs a JSON list, such as [\"/bin/bash\", \"-c\"]");
    if (!is_one_of(keyword, {"FROM", "ENV", "ARG", "WORKDIR", "USER"})) return;
    const std::vector<Text> words = raw_words(instruction.text, recipe_.escape);
    if (words.empty()) fail(line, keyword + " needs an argument");
    if (keyword == "FROM" && words.size() != 1 && (words.size() != 3 || util::lower(words[1].value()) != "as"))
      fail(line, "FROM takes an image, and then perhaps AS and a name");
    if (keyword != "ENV") return;
    const auto is_pair = [](const Text& word) { return util::contains(word.value(), "="); };
    if (is_pair(words[0]) ? !std::ranges::all_of(words, is_pair) : words.size() < 2)
      fail(line, "ENV takes NAME=VALUE pairs", "quote a value that has blanks");
  }

  void add(Instruction instruction) {
    if (instruction.keyword == "FROM") {
      const std::vector<Text> words = raw_words(instruction.text, recipe_.escape);
      recipe_.stages.push_back({.base = words[0],
                                .name = words.size() == 3 ? util::lower(words[2].value()) : "",
                                .end = instruction.span.end});
    } else {
      (recipe_.stages.empty() ? recipe_.global_arguments : recipe_.stages.back().instructions)
          .push_back(std::move(instruction));
    }
  }

  Recipe& recipe_;
  const std::string& name_;
  Lines lines_;
  std::size_t next_ = 0;
};

}  // namespace

Recipe parse_dockerfile(std::string source, const std::string& name) {
  Recipe recipe{.source = std::move(source)};
  DockerfileParser(recipe, name).run();
  return recipe;
}

}  // namespace gfxstack::dockerfile
