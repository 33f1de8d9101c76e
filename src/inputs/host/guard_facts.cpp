#include "inputs/host/guard_facts.hpp"

#include "base/util/text.hpp"

namespace gfxstack::host {
namespace {

std::string take_word(std::string_view& line) {
  const std::string_view word = line.substr(0, line.find(' '));
  line = util::trim(line.substr(word.size()));
  return std::string(word);
}

}  // namespace

GuardFacts GuardFacts::parse(std::string_view text) {
  GuardFacts facts;
  for (std::string_view line : util::split(text, "\r\n")) {
    const std::string key = take_word(line);
    const std::string subject = take_word(line);
    if (key == "target") facts.targets.push_back(subject);
    if (key == "torch") facts.has_torch = true;
    if (key == "stand-in") facts.stand_ins[subject] = line;
    if (key == "refuse") facts.refusals[subject] = line;
  }
  return facts;
}

std::string GuardFacts::text() const {
  std::string lines;
  for (const std::string& target : targets) lines += "target " + target + "\n";
  if (has_torch) lines += "torch rocm\n";
  for (const auto& [processor, other] : stand_ins) lines += "stand-in " + processor + " " + other + "\n";
  for (const auto& [processor, why] : refusals) lines += "refuse " + processor + " " + util::one_line(why) + "\n";
  return lines;
}

}  // namespace gfxstack::host
