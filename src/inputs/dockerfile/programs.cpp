#include "inputs/dockerfile/programs.hpp"

#include <algorithm>

#include "base/util/lists.hpp"
#include "base/util/text.hpp"

namespace gfxstack::dockerfile {
namespace {

std::string with_escapes(std::string_view text) {
  return util::replace_all(util::replace_all(text, "\\n", "\n"), "\\t", "\t");
}

// Dash's always reads escapes, and prints -e. Bash's reads them only after -e.
std::string echoed(const Command& command, Base::Shell shell) {
  std::vector<std::string> words;
  bool has_e = false;
  for (const Argument& word : std::span(command.words).subspan(1)) {
    const bool is_e = is_one_of(word.text, {"-e", "-ne", "-en"}) && shell != Base::Shell::dash;
    has_e = has_e || (is_e && words.empty());
    if (!words.empty() || (!is_e && word.text != "-n")) words.push_back(word.text);
  }
  const std::string text = util::join(words, " ") + "\n";
  return has_e || shell != Base::Shell::bash ? with_escapes(text) : text;
}

std::string printed(const Command& command) {
  constexpr std::size_t kLongestOutput = 100'000;
  if (command.words.size() < 2) return "";
  const std::string format = with_escapes(command.words[1].text);
  std::string text;
  std::size_t next = 2;
  do {
    for (std::size_t at = 0; at < format.size(); ++at) {
      const bool is_plain = format[at] != '%';
      const bool has_letter = !is_plain && at + 1 < format.size();
      if (has_letter) ++at;
      if (is_plain || (has_letter && format[at] == '%')) {
        text += format[at];
      } else if (next < command.words.size()) {
        text += format[at] == 's' ? command.words[next].text : with_escapes(command.words[next].text);
        ++next;
      }
    }
    if (text.size() + next * format.size() > kLongestOutput) return std::string(kUnknownText);
  } while (next > 2 && next < command.words.size());
  return text;
}

}  // namespace

std::size_t length_of_wrapper(std::span<const Text> words) {
  const std::string_view program = util::base_name(words[0].value());
  const bool runs_in_environment =
      is_one_of(program, {"conda", "mamba", "micromamba", "poetry", "pipenv", "pdm", "pixi", "uv"}) &&
      words.size() > 1 && words[1].value() == "run";
  if (!runs_in_environment && !is_one_of(program, {"sudo", "nice", "env", "exec", "command", "nohup", "numactl",
                                                   "taskset", "timeout", "stdbuf", "time"}))
    return 0;
  std::size_t at = runs_in_environment ? 2 : 1;
  for (; at < words.size(); ++at) {
    const std::string& word = words[at].value();
    if (program == "command" && is_one_of(word, {"-v", "-V"})) return 0;
    if (word == "-u" || (runs_in_environment && is_one_of(word, {"-n", "--name", "-p", "--prefix"}))) ++at;
    if (!word.starts_with('-') && word.find_first_of("0123456789") != 0) break;
  }
  return at < words.size() ? at : 0;
}

std::optional<bool> result_of_test(const Command& command) {
  std::vector<std::string_view> words;
  for (const Argument& word : std::span(command.words).subspan(1)) words.emplace_back(word.text);
  if (command.program == "[" && !words.empty()) words.pop_back();
  if (!std::ranges::all_of(words, is_known)) return std::nullopt;
  if (words.size() == 1) return !words[0].empty() && !words[0].starts_with('-') ? std::optional(true) : std::nullopt;
  if (words.size() == 2 && is_one_of(words[0], {"-n", "-z"})) return words[1].empty() == (words[0] == "-z");
  if (words.size() == 3 && is_one_of(words[1], {"=", "==", "!="})) return (words[0] == words[2]) == (words[1] != "!=");
  return std::nullopt;
}

std::string output_of(const Command& command, const std::string& input, Base::Shell shell) {
  if (command.program == "echo") return echoed(command, shell);
  if (command.program == "printf") return printed(command);
  if (command.program == "pwd") return command.folder + "\n";
  const bool passes_on = command.program == "tee" || (command.program == "cat" && command.words.size() == 1);
  return passes_on ? input : std::string(kUnknownText);
}

std::optional<ShellCall> shell_call(std::span<const Text> words) {
  if (words.empty()) return std::nullopt;
  ShellCall call{.program = std::string(util::base_name(words[0].value()))};
  if (!is_one_of(call.program, {"sh", "bash", "dash"})) return std::nullopt;
  bool has_c = false;
  std::size_t at = 1;
  for (; at < words.size() && words[at].value().starts_with('-'); ++at) {
    const std::string& option = words[at].value();
    if (option.starts_with("--")) continue;
    has_c = has_c || util::contains(option, "c");
    call.exits_on_error = call.exits_on_error || util::contains(option, "e");
    if (option.find_first_of("oO") == std::string::npos) continue;
    ++at;
    if (at < words.size() && words[at].value() == "errexit") call.exits_on_error = true;
    if (at < words.size() && words[at].value() == "pipefail") call.has_pipefail = true;
  }
  if (has_c) call.script = at;
  call.runs_file = !has_c && at < words.size();
  return call;
}

}  // namespace gfxstack::dockerfile
