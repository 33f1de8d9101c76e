#include "commands/render/instructions.hpp"

#include <algorithm>
#include "base/util/lists.hpp"

namespace gfxstack::render {
namespace {

// BuildKit and Buildah refuse an instruction's line past 64 KiB, and Linux an argument past 128.
constexpr std::size_t kLongestCommand = 48'000;

}  // namespace

Command operator+(Command command, const Command& more) {
  util::append(command, more);
  return command;
}

Command arguments(const Words& words) { return {words.begin(), words.end()}; }

Command lines_of(std::string_view text) {
  Command lines;
  while (!text.empty()) {
    const std::size_t end = std::min(text.find('\n'), text.size());
    lines.emplace_back(std::string(text.substr(0, end))).kind = Word::Kind::line;
    text.remove_prefix(std::min(end + 1, text.size()));
  }
  return lines;
}

Instructions& operator+=(Instructions& instructions, const Instructions& more) {
  util::append(instructions, more);
  return instructions;
}

Instructions& operator+=(Instructions& instructions, Instruction one) {
  instructions.push_back(std::move(one));
  return instructions;
}

Instructions operator+(Instructions instructions, const Instructions& more) { return instructions += more; }

Instructions operator+(Instructions instructions, Instruction one) { return instructions += std::move(one); }

Run run(Command command) { return {.commands = {std::move(command)}}; }

Exec run_bash(const std::string& script) { return {"RUN", {"/bin/bash", "-e", "-o", "pipefail", "-c", script}}; }

Instructions run_script_in_image(const std::string& name, const Command& script_arguments) {
  const std::string folder(kScriptsInImage);
  return {Scripts{{name}, folder}, run(Command{folder + "/" + name} + script_arguments)};
}

Instructions write_lines(const Words& lines, const std::string& file) {
  if (lines.empty()) return {run({"touch", file})};
  Instructions runs;
  Command batch;
  std::size_t size = 0;
  for (const std::string& line : lines) {
    constexpr std::size_t kQuotesAndIndent = 11;
    util::append(batch, lines_of(line));
    size += line.size() + kQuotesAndIndent;
    if (size < kLongestCommand && &line != &lines.back()) continue;
    runs += run(Command{"printf", "%s\\n"} + std::exchange(batch, {}) + Command{Shell(">>"), file});
    size = 0;
  }
  return runs;
}

Words removal_command(const Words& patterns, std::string_view root) {
  Words words{"find", root.empty() ? "/" : std::string(root), "-xdev", "-mindepth", "1"};
  for (const std::string& pattern : patterns)
    util::append(words, {&pattern == &patterns.front() ? "(" : "-o", "-path", std::string(root) + pattern});
  util::append(words, {")", "-prune", "-exec", "rm", "-rf", "{}", "+"});
  return words;
}

Copy copy_output_of(std::string stage) { return {"/out/files/", "/", std::move(stage)}; }

}  // namespace gfxstack::render
