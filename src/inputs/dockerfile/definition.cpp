// An Apptainer definition as stages of instructions: %files, then %post as one RUN, then each app's files and
// %appinstall in that app's folder, and then %environment.

#include <algorithm>

#include "base/util/lists.hpp"
#include "base/util/names.hpp"
#include "base/util/text.hpp"
#include "inputs/dockerfile/recipe.hpp"
#include "inputs/dockerfile/word.hpp"

namespace gfxstack::dockerfile {
namespace {

constexpr std::size_t kLongestPlaceholder = 200;

struct Section {
  std::string name;  // empty for a stage's header
  std::vector<std::string_view> options;
  std::size_t first = 0;  // lines of its body
  std::size_t end = 0;
};

bool is_header(std::string_view line, std::string_view key) {
  line = util::trim(line);
  return util::lower(line.substr(0, key.size())) == key && util::trim(line.substr(key.size())).starts_with(':');
}

bool starts_section(std::string_view line) {
  const std::vector<std::string_view> words = util::split(line, kBlanks);
  if (words.empty() || !words[0].starts_with('%')) return false;
  const std::string name = util::lower(words[0].substr(1));
  return name.starts_with("app") || is_one_of(name, {"arguments", "environment", "files", "help", "labels", "post",
                                                     "pre", "runscript", "setup", "startscript", "test"});
}

class DefinitionParser {
 public:
  DefinitionParser(Recipe& recipe, BuildArguments given)
      : recipe_(recipe), lines_(recipe.source), values_(std::move(given)) {}

  void run() {
    std::vector<Section> sections{{}};
    for (std::size_t line = 0; line < lines_.count(); ++line) {
      const bool is_new_stage =
          !sections.back().name.empty() && !lines_[line].starts_with(' ') && is_header(lines_[line], "bootstrap");
      if (is_new_stage) {
        add_stage(sections);
        sections = {{.first = line}};
      } else if (starts_section(lines_[line])) {
        const std::vector<std::string_view> words =
            util::split(lines_[line].substr(0, lines_[line].find('#')), kBlanks);
        sections.push_back({util::lower(words[0].substr(1)), {words.begin() + 1, words.end()}, line + 1});
      }
      sections.back().end = line + 1;
    }
    add_stage(sections);
  }

 private:
  // With each {{ NAME }} replaced.
  Text text_of(std::size_t begin, std::size_t end) const {
    const std::string_view source = std::string_view(recipe_.source).substr(0, end);
    Text text;
    for (std::size_t at = begin; at < end; ++at) {
      const std::string_view rest = source.substr(at, kLongestPlaceholder);
      const std::size_t close = rest.starts_with("{{") ? rest.find("}}") : std::string_view::npos;
      const std::string name(close == std::string_view::npos ? "" : util::trim(rest.substr(2, close - 2)));
      if (util::is_variable_name(name) && text.size() < kLargestRecipe) {
        text.add(values_.contains(name) ? values_.at(name) : kUnknownText, static_cast<std::uint32_t>(at));
        at += close + 1;
      } else {
        text.add(source[at], static_cast<std::uint32_t>(at));
      }
    }
    return text;
  }

  Text line_text(std::size_t line) const {
    return text_of(lines_.begin(line), lines_.begin(line) + std::min(lines_[line].find('#'), lines_[line].size()))
        .trimmed();
  }

  void read_arguments(const Section& section) {
    for (std::size_t line = section.first; line < section.end; ++line) {
      const std::string_view text = util::trim(lines_[line]);
      if (const std::size_t equals = text.find('='); equals != std::string_view::npos)
        values_.emplace(util::trim(text.substr(0, equals)),
                        util::join(util::split(util::trim(text.substr(equals + 1, kLongestPlaceholder)), "\""), ""));
    }
  }

  void read_header(const Section& section, Stage& stage) const {
    for (std::size_t line = section.first; line < section.end; ++line) {
      const Text text = line_text(line);
      const Text value = text.part(text.value().find(':') + 1).trimmed();
      if (is_header(text.value(), "from")) stage.base = value;
      if (is_header(text.value(), "stage")) stage.name = util::lower(value.value());
    }
  }

  void add_files(const Section& section, Stage& stage) const {
    for (std::size_t line = section.first; line < section.end; ++line) {
      std::vector<Text> paths = raw_words(line_text(line), '\\');
      if (paths.empty()) continue;
      paths.resize(2, Text(paths[0]));
      Instruction copy{.keyword = "COPY", .span = line_text(line).span(), .list = paths};
      if (section.name == "files" && section.options.size() > 1)
        copy.flags.emplace_back().add("--from=" + std::string(section.options[1]), copy.span.begin);
      stage.instructions.push_back(std::move(copy));
    }
  }

  void add_script(const Section& section, std::string_view keyword, Stage& stage) const {
    if (section.first == section.end) return;
    const Text script = text_of(lines_.begin(section.first), lines_.end(section.end - 1));
    const Span span{static_cast<std::uint32_t>(lines_.begin(section.first - 1)), script.span().end};
    if (keyword == "RUN") {
      const bool names_shell = section.options.size() > 1 && section.options[0] == "-c";
      std::vector<Text> shell(2);
      shell[0].add(names_shell ? section.options[1] : "/bin/sh", span.begin);
      shell[1].add("-ec", span.begin);
      stage.instructions.push_back({.keyword = "SHELL", .span = {span.begin, span.begin}, .list = shell});
    }
    stage.instructions.push_back({.keyword = std::string(keyword), .span = span, .text = script});
  }

  void add_app(const Section& section, Stage& stage) const {
    const auto start = static_cast<std::uint32_t>(lines_.begin(section.first - 1));
    const auto change_folder = [&](const std::string& folder) {
      stage.instructions.push_back({.keyword = "WORKDIR", .span = {start, start}});
      stage.instructions.back().text.add(folder, start);
    };
    change_folder("/scif/apps/" + std::string(section.options[0]));
    section.name == "appfiles" ? add_files(section, stage) : add_script(section, "RUN", stage);
    change_folder("/");
  }

  void add_stage(const std::vector<Section>& sections) {
    Stage& stage = recipe_.stages.emplace_back();
    for (const Section& section : sections)
      if (section.name == "arguments") read_arguments(section);
    read_header(sections[0], stage);
    for (const Section& section : sections)
      if (section.name == "files") add_files(section, stage);
    for (const Section& section : sections)
      if (section.name == "post") add_script(section, "RUN", stage);
    for (const std::string_view name : {"appfiles", "appinstall"})
      for (const Section& section : sections)
        if (section.name == name && !section.options.empty()) add_app(section, stage);
    for (const Section& section : sections) {
      if (section.name == "environment") add_script(section, kEnvironmentScript, stage);
      if (section.name == "runscript") add_script(section, "ENTRYPOINT", stage);
    }
  }

  Recipe& recipe_;
  Lines lines_;
  BuildArguments values_;
};

}  // namespace

bool is_definition(std::string_view source) {
  const Lines lines(source);
  for (std::size_t line = 0; line < lines.count(); ++line) {
    const std::string_view text = util::trim(lines[line]);
    if (is_header(text, "bootstrap")) return true;
    if (!text.empty() && !text.starts_with('#') && !is_header(text, "from") && !is_header(text, "stage")) return false;
  }
  return false;
}

Recipe parse_definition(std::string source, const BuildArguments& arguments) {
  Recipe recipe{.kind = Recipe::Kind::definition, .source = std::move(source)};
  DefinitionParser(recipe, arguments).run();
  return recipe;
}

}  // namespace gfxstack::dockerfile
