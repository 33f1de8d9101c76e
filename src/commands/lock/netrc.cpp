#include "commands/lock/netrc.hpp"

#include <fmt/core.h>

#include "base/util/lists.hpp"
#include "base/util/text.hpp"

namespace gfxstack::lock {
namespace {

std::string netrc_word(const std::string& text) {
  if (text.find_first_of(" \t\"#\\") == std::string::npos) return text;
  return '"' + util::replace_all(util::replace_all(text, "\\", "\\\\"), "\"", "\\\"") + '"';
}

std::vector<std::string> netrc_words(std::string_view text) {
  std::vector<std::string> words(1);
  bool is_quoted = false;
  for (std::size_t i = 0; i < text.size(); ++i) {
    const char c = text[i];
    if (c == '#' && !is_quoted && words.back().empty()) {
      i = std::min(text.find('\n', i), text.size());
    } else if (c == '"' && (is_quoted || words.back().empty())) {
      is_quoted = !is_quoted;
    } else if (is_quoted || static_cast<unsigned char>(c) > ' ') {
      words.back() += is_quoted && c == '\\' && i + 1 < text.size() ? text[++i] : c;
    } else if (!words.back().empty()) {
      words.emplace_back();
    }
  }
  return words;
}

}  // namespace

std::vector<Credential> parse_netrc(std::string_view text) {
  const std::vector<std::string> words = netrc_words(text);
  std::vector<Credential> credentials;
  bool is_in_machine = false;
  for (std::size_t i = 0; i + 1 < words.size(); ++i) {
    if (words[i] == "machine") {
      credentials.push_back({util::lower(words[++i])});
      is_in_machine = true;
    } else if (words[i] == "default") {
      is_in_machine = false;
    } else if (is_in_machine && (words[i] == "login" || words[i] == "password")) {
      (words[i] == "login" ? credentials.back().user : credentials.back().password) = words[i + 1];
      ++i;
    }
  }
  std::erase_if(credentials, [](const Credential& each) { return each.user.empty() || each.password.empty(); });
  return credentials;
}

std::string to_netrc(const std::vector<Credential>& credentials) {
  std::string text;
  std::vector<std::string> hosts;
  for (const auto& [host, user, password] : credentials) {
    if (util::has(hosts, host)) continue;
    hosts.push_back(host);
    text += fmt::format("machine {} login {} password {}\n", host, netrc_word(user), netrc_word(password));
  }
  return text;
}

}  // namespace gfxstack::lock
