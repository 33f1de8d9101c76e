#include "commands/lint/options.hpp"

#include <algorithm>

#include "base/util/text.hpp"

namespace gfxstack::lint {

Options::Options(std::span<const Argument> words, std::span<const std::string_view> with_value) {
  for (std::size_t i = 0; i < words.size(); ++i) {
    const auto& [text, span] = words[i];
    const std::size_t equals = text.find('=');
    if (text.size() < 2 || text[0] != '-') {
      operands.push_back(words[i]);
    } else if (util::has(with_value, text) && i + 1 < words.size()) {
      given_.emplace_back(text, words[++i]);
    } else if (text[1] != '-' && util::has(with_value, text.substr(0, 2))) {
      given_.emplace_back(text.substr(0, 2), Argument{text.substr(2), span});
    } else {
      given_.emplace_back(text.substr(0, equals),
                          Argument{equals == std::string::npos ? "" : text.substr(equals + 1), span});
    }
  }
}

bool Options::has_letter(std::string_view letters) const {
  return std::ranges::any_of(given_, [&](const auto& option) {
    return !option.first.starts_with("--") && option.first.find_first_of(letters) != std::string::npos;
  });
}

std::vector<Argument> Options::all(Names names) const {
  std::vector<Argument> values;
  for (const auto& [name, value] : given_)
    if (is_one_of(name, names)) values.push_back(value);
  return values;
}

std::string Options::value(Names names) const {
  const std::vector<Argument> values = all(names);
  return values.empty() ? "" : values.back().text;
}

bool mentions(const Command& command, std::string_view text) {
  return std::ranges::any_of(command.words, [&](const Argument& word) { return util::contains(word.text, text); });
}

std::string shown(std::string_view value) {
  constexpr std::size_t kLongest = 100;
  return util::one_line(
      util::replace_all(util::replace_all(value, dockerfile::kBaseFolder, "."), dockerfile::kUnknownText, "..."),
      kLongest);
}

}  // namespace gfxstack::lint
