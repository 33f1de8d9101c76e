#pragma once

#include <functional>

#include "inputs/dockerfile/trace.hpp"

namespace gfxstack::dockerfile {

// What a recipe has left of its limits. Spending more is an Error.
class Budget {
 public:
  void spend_command();
  void spend_bytes(std::size_t count);

 private:
  std::size_t commands_ = 0;
  std::size_t bytes_ = 0;
};

// Words to text.
struct Expander {
  const Variables& variables;
  Budget& budget;
  // Told of each variable that has no value. Returns whether it is surely unset, and not only unknown.
  std::function<bool(const Part&)> on_unset;
  std::function<std::string(const List&)> substitute;

  // As one word, the way assignments and Dockerfiles expand.
  Text whole(const Word& word) const;
  // As a command's arguments: what unquoted variables give is split at blanks.
  std::vector<Text> fields(const Word& word) const;

 private:
  Text text_of(const std::vector<Part>& parts) const;
  Text text_of(const Part& part) const;
  std::string value_of(const Part& part) const;
};

// One word for each alternative of its unquoted {a,b}; none if it has no such list.
std::vector<Word> brace_alternatives(const Word& word);

}  // namespace gfxstack::dockerfile
