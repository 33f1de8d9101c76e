#include "commands/render/instructions.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "base/util/text.hpp"
#include "commands/render/shell.hpp"
#include "inputs/spec/names.hpp"

namespace gfxstack::render {
namespace {

// BuildKit and Buildah refuse an instruction's line past 64 KiB, and Linux an argument past 128.
constexpr std::size_t kLongestCommand = 48'000;

// A backquote means nothing to a Containerfile, and its backslash would stay.
std::string escaped_for_instruction(std::string_view text) {
  std::string result;
  for (const char c : text) {
    if (c == '"' || c == '$' || c == '\\') result += '\\';
    result += c;
  }
  return result;
}

std::string with_references(std::string_view text) {
  std::string result;
  while (!text.empty()) {
    const std::size_t length = leading_reference(text).empty() ? 0 : leading_reference(text).size() + 3;
    result += length == 0 ? escaped_for_instruction(text.substr(0, 1)) : std::string(text.substr(0, length));
    text.remove_prefix(std::max<std::size_t>(length, 1));
  }
  return result;
}

}  // namespace

std::string continued(std::string_view instruction, const Words& words) {
  return fmt::format("{} {}\n", instruction, util::join(words, " \\\n" + std::string(instruction.size() + 1, ' ')));
}

std::string env_instruction(const std::string& name, std::string_view value) {
  std::vector<std::string_view> elements;
  for (std::size_t start = 0, end = 0; start <= value.size(); start = end + 1) {
    end = std::min(value.find(':', start), value.size());
    elements.push_back(value.substr(start, end - start));
  }
  const auto is_reference = [](std::string_view element) {
    return !element.empty() && leading_reference(element).size() + 3 == element.size() && element.size() > 3;
  };
  // A reference carries the colon on the side of the first element that is surely there.
  const auto anchor = std::min(std::ranges::find_if_not(elements, is_reference), elements.end() - 1);
  std::string text;
  for (auto element = elements.begin(); element != elements.end(); ++element) {
    if (element == anchor || !is_reference(*element)) {
      text += (element == anchor ? "" : ":") + with_references(*element);
    } else {
      text += element < anchor ? fmt::format("${{{0}:+${0}:}}", leading_reference(*element))
                               : fmt::format("${{{0}:+:${0}}}", leading_reference(*element));
    }
  }
  return fmt::format("ENV {}=\"{}\"\n", name, text);
}

std::string label_pair(std::string_view name, std::string_view value) {
  return fmt::format("{}=\"{}\"", name, escaped_for_instruction(value));
}

std::string json_instruction(std::string_view instruction, const Words& words) {
  Words quoted;
  for (const std::string& word : words) quoted.emplace_back(util::trim(util::to_json(word, false)));
  return fmt::format("{} [{}]\n", instruction, util::join(quoted, ", "));
}

std::string run_bash(const std::string& script) {
  return json_instruction("RUN", {"/bin/bash", "-e", "-o", "pipefail", "-c", script});
}

std::string run_write_scripts(const data::DataFiles& data, const Words& names) {
  Words commands;
  for (const std::string& name : names) {
    commands.push_back(
        fmt::format("printf '%s\\n'{1} \\\n      > /usr/local/bin/{0} \\\n && chmod +x /usr/local/bin/{0}", name,
                    quoted_lines(data.text("stage-scripts/" + name + ".sh"))));
  }
  return "RUN " + util::join(commands, " \\\n && ") + "\n";
}

std::string run_write_lines(const Words& lines, std::string_view file) {
  if (lines.empty()) return fmt::format("RUN touch {}\n", file);
  std::string text;
  std::string arguments;
  for (const std::string& line : lines) {
    arguments += quoted_lines(line);
    if (arguments.size() < kLongestCommand && &line != &lines.back()) continue;
    text += fmt::format("RUN printf '%s\\n'{} \\\n      >> {}\n", arguments, file);
    arguments.clear();
  }
  return text;
}

std::string removal_command(const Words& patterns, std::string_view root) {
  Words tests;
  for (const std::string& pattern : patterns)
    tests.push_back("-path " + util::shell_quote(std::string(root) + pattern));
  return fmt::format("find {} -xdev -mindepth 1 \\( {} \\) -prune -exec rm -rf {{}} +", root.empty() ? "/" : root,
                     util::join(tests, " -o "));
}

}  // namespace gfxstack::render
