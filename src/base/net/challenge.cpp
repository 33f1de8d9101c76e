#include "base/net/challenge.hpp"

#include <algorithm>

#include "base/util/text.hpp"

namespace gfxstack::net {
namespace {

void skip_any(std::string_view& rest, std::string_view characters) {
  rest.remove_prefix(std::min(rest.find_first_not_of(characters), rest.size()));
}

std::string_view take_until(std::string_view& rest, std::string_view ends) {
  const std::string_view taken = rest.substr(0, rest.find_first_of(ends));
  rest.remove_prefix(taken.size());
  return taken;
}

std::string take_value(std::string_view& rest) {
  if (!rest.starts_with('"')) return std::string(take_until(rest, ", \t"));
  std::string value;
  std::size_t at = 1;
  for (; at < rest.size() && rest[at] != '"'; ++at) {
    if (rest[at] == '\\' && at + 1 < rest.size()) ++at;
    value += rest[at];
  }
  rest.remove_prefix(std::min(at + 1, rest.size()));
  return value;
}

}  // namespace

std::vector<Challenge> parse_challenges(std::string_view header) {
  std::vector<Challenge> challenges;
  for (skip_any(header, ", \t"); !header.empty(); skip_any(header, ", \t")) {
    std::string word = util::lower(take_until(header, "=, \t"));
    skip_any(header, " \t");
    if (!header.starts_with('=')) {
      challenges.push_back({.scheme = std::move(word)});
      continue;
    }
    skip_any(header, "= \t");
    std::string value = take_value(header);
    if (!challenges.empty()) challenges.back().parameters.try_emplace(std::move(word), std::move(value));
  }
  return challenges;
}

}  // namespace gfxstack::net
