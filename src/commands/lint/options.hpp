#pragma once

#include <span>
#include <string>
#include <vector>

#include "inputs/dockerfile/trace.hpp"

namespace gfxstack::lint {

using dockerfile::Argument;
using dockerfile::Command;
using dockerfile::is_known;
using dockerfile::is_one_of;
using dockerfile::Span;
using Names = std::initializer_list<std::string_view>;

// A command's words, sorted into options and operands.
class Options {
 public:
  Options() = default;
  // Those `with_value` take the next word, unless they have a = or are short and have it attached.
  Options(std::span<const Argument> words, std::span<const std::string_view> with_value);
  Options(std::span<const Argument> words, Names with_value)
      : Options(words, std::span(with_value.begin(), with_value.size())) {}

  bool has(Names names) const { return !all(names).empty(); }
  // Whether a group of short options, such as -rf, has one of the letters.
  bool has_letter(std::string_view letters) const;
  std::vector<Argument> all(Names names) const;
  // The last value, or empty.
  std::string value(Names names) const;
  std::string operand(std::size_t index) const { return index < operands.size() ? operands[index].text : ""; }

  std::vector<Argument> operands;

 private:
  std::vector<std::pair<std::string, Argument>> given_;
};

inline std::span<const Argument> arguments_of(const Command& command) { return std::span(command.words).subspan(1); }

// Whether any of its words has that in it.
bool mentions(const Command& command, std::string_view text);

// For a message: short, and with "..." for what is unknown.
std::string shown(std::string_view value);

}  // namespace gfxstack::lint
