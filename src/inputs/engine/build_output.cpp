#include "inputs/engine/build_output.hpp"

#include <algorithm>
#include <cctype>

#include "base/util/text.hpp"

namespace gfxstack::engine {
namespace {

constexpr std::size_t kLinesKept = 20;
constexpr std::size_t kLongestLine = 240;
constexpr std::size_t kDigestLength = 64;
constexpr std::string_view kImportingCache = "importing cache manifest";

bool is_fraction(std::string_view text) {
  const std::vector<std::string_view> numbers = util::split(text, "/");
  return numbers.size() == 2 && util::parse_unsigned(numbers[0]) && util::parse_unsigned(numbers[1]);
}

// Buildah quotes an instruction with other blanks, quotes and brackets than it announced it with.
std::string letters_and_digits(std::string text) {
  std::erase_if(text, [](unsigned char c) { return std::isalnum(c) == 0; });
  return text;
}

struct Announcement {
  std::uint64_t stage_number = 0;  // Buildah's
  std::string_view instruction;
};

std::optional<Announcement> announcement_in(std::string_view line) {
  Announcement announcement;
  if (const std::size_t end = line.find("] "); line.starts_with('[') && end != std::string_view::npos) {
    if (!is_fraction(line.substr(1, end - 1))) return std::nullopt;
    announcement.stage_number = util::parse_unsigned(line.substr(1, line.find('/') - 1)).value_or(0);
    line.remove_prefix(end + 2);
  }
  const std::size_t colon = line.find(": ");
  if ((!line.starts_with("STEP ") && !line.starts_with("Step ")) || colon == std::string_view::npos ||
      !is_fraction(util::trim(line.substr(4, colon - 4))))
    return std::nullopt;
  announcement.instruction = line.substr(colon + 2);
  return announcement;
}

}  // namespace

std::string without_colours(std::string_view line) {
  constexpr std::string_view kStart = "\x1b[";
  std::string plain;
  for (std::size_t start = line.find(kStart); start != std::string_view::npos; start = line.find(kStart)) {
    const std::size_t end = std::min(line.find_first_not_of("0123456789;", start + kStart.size()), line.size());
    const bool is_colour = line.substr(end).starts_with('m');
    plain += line.substr(0, is_colour ? start : end);
    line.remove_prefix(is_colour ? end + 1 : end);
  }
  return plain.append(line);
}

void Step::add_line(std::string_view line) {
  if (util::trim(line).empty() || line.starts_with(" ---> ") || line.starts_with("Removing intermediate")) return;
  // An engine's last word quotes the whole instruction, with the cause at its end.
  constexpr std::size_t kHalf = kLongestLine / 2;
  last_lines.push_back(line.size() <= kLongestLine ? std::string(line)
                                                   : std::string(line.substr(0, kHalf)) + " ... " +
                                                         std::string(line.substr(line.size() - kHalf)));
  if (last_lines.size() > kLinesKept) last_lines.pop_front();
}

std::optional<Step> BuildOutput::read_line(std::string_view line) {
  const std::string text = without_colours(line);
  if (read_crash(text)) return std::nullopt;
  // Once steps are announced in another way, a line such as "#1 0x4005d0 in main" is a step's own output.
  if (const std::size_t space = text.find(' '); steps_[current_].instruction.empty() && text.starts_with('#')) {
    if (const auto number = util::parse_unsigned(text.substr(1, space - 1)); number && space != std::string::npos)
      return read_buildkit_line(*number, std::string_view(text).substr(space + 1));
  }
  if (const std::optional<Announcement> announcement = announcement_in(text)) {
    current_ = announcement->stage_number;
    Step& step = steps_[current_];
    const std::vector<std::string_view> words = util::split(announcement->instruction, " ");
    if (words.size() == 4 && words[0] == "FROM") step.stage = words[3];
    step.instruction = announcement->instruction;
    step.last_lines.clear();
    lines_before_panic_.reset();
    return step;
  }
  // Buildah may go on with another stage before it says which step failed.
  if (util::contains(text, "building at STEP \"")) {
    const std::string quoted = letters_and_digits(text);
    std::size_t longest = 0;
    for (const auto& [number, step] : steps_) {
      const std::string instruction = letters_and_digits(step.instruction);
      if (instruction.size() <= longest || !util::contains(quoted, "STEP" + instruction)) continue;
      longest = instruction.size();
      failed_ = number;
    }
  }
  steps_[current_ == 0 ? 0 : failed_.value_or(current_)].add_line(text);
  return std::nullopt;
}

// Buildah 1.28 can crash when one stage copies from another that has just failed. A step's own program can panic too.
bool BuildOutput::read_crash(std::string_view line) {
  if (has_crashed_) return true;
  Step& step = steps_[failed_.value_or(current_)];
  if (line.starts_with("panic: ")) lines_before_panic_ = step.last_lines;
  has_crashed_ = lines_before_panic_ && line.starts_with("github.com/containers/buildah/imagebuildah.");
  if (!has_crashed_) return false;
  step.last_lines = *lines_before_panic_;
  step.add_line("(then the engine itself crashed)");
  return true;
}

std::optional<Step> BuildOutput::read_buildkit_line(std::uint64_t number, std::string_view rest) {
  Step& step = steps_[number];
  if (const std::size_t end = rest.find("] "); rest.starts_with('[') && end != std::string_view::npos) {
    const bool is_repeat = !step.instruction.empty();
    const std::vector<std::string_view> words = util::split(rest.substr(1, end - 1), " ");
    step.instruction = rest.substr(end + 2);
    if (is_repeat || words.size() != 2 || !is_fraction(words[1])) return std::nullopt;
    step.stage = words[0];
    return step;
  }
  if (const std::size_t digest = rest.find(" sha256:");
      rest.starts_with("exporting manifest ") && digest != std::string_view::npos)
    manifest_ = rest.substr(rest.find(':', digest) + 1, kDigestLength);
  // BuildKit reports a cache that does not exist yet as an error, and goes on.
  if (rest.starts_with(kImportingCache)) step.instruction = rest;
  if (rest.starts_with("ERROR") && !failed_ && !step.instruction.starts_with(kImportingCache)) failed_ = number;
  if (rest.starts_with("sha256:") || rest == "...") return std::nullopt;
  const std::size_t after_time = rest.find_first_not_of("0123456789.");
  if (after_time == std::string_view::npos) return std::nullopt;
  step.add_line(rest[after_time] == ' ' ? rest.substr(after_time + 1) : rest);
  return std::nullopt;
}

}  // namespace gfxstack::engine
