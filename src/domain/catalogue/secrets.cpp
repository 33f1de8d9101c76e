#include "domain/catalogue/secrets.hpp"

#include <algorithm>
#include <cctype>

#include "base/util/text.hpp"

namespace gfxstack::catalogue {
namespace {

// Returns the shell word at the start of the text, without its quotes.
std::string_view value_at(std::string_view text) {
  constexpr std::size_t kLongestValue = 4096;
  text = text.substr(0, kLongestValue);
  if (text.starts_with('"') || text.starts_with('\'')) return text.substr(1, text.find(text[0], 1) - 1);
  return text.substr(0, text.find_first_of(" \t\r\n;&|\"'"));
}

}  // namespace

Secrets::Secrets(const data::DataFiles& data) {
  data.load("secrets.toml", [&](const util::Value& document) {
    for (const std::string& pattern : document["names"].strings()) names_.push_back(util::lower(pattern));
    for (const std::string& pattern : document["public_arguments"].strings())
      public_arguments_.push_back(util::lower(pattern));
    for (const std::string& pattern : document["files"].strings()) files_.push_back("*/" + pattern);
    token_prefixes_ = document["token_prefixes"].strings();
    template_files_ = document["template_files"].strings();
    return true;
  });
}

bool Secrets::is_secret_name(std::string_view name) const {
  return util::matches_any(names_, util::lower(util::replace_all(name, "-", "_")));
}

// Names such as hf_transfer and sk-learn start like tokens, but real ones have capitals or digits in them.
bool Secrets::is_token(std::string_view word) const {
  constexpr std::size_t kShortestRest = 6;
  return std::ranges::any_of(token_prefixes_, [&](const std::string& prefix) {
    if (!word.starts_with(prefix) || word.size() < prefix.size() + kShortestRest) return false;
    return std::ranges::count_if(word.substr(prefix.size()),
                                 [](unsigned char c) { return std::isupper(c) != 0 || std::isdigit(c) != 0; }) > 2;
  });
}

bool Secrets::is_secret(std::string_view name, std::string_view value) const {
  // A proxy's address may lack its scheme.
  const bool is_proxy_login = util::lower(name).ends_with("_proxy") && util::contains(value, "@");
  return is_secret_name(name) || is_proxy_login || !find_in(value).empty();
}

bool Secrets::is_public_argument(std::string_view name) const {
  return util::matches_any(public_arguments_, util::lower(name)) && !is_secret_name(name);
}

bool Secrets::is_secret_file(std::string_view path, std::string_view head) const {
  if (util::matches_any(template_files_, util::base_name(path))) return false;
  const std::string_view first_line = util::trim(head).substr(0, util::trim(head).find('\n'));
  return util::matches_any(files_, "/" + std::string(path)) ||
         (first_line.starts_with("-----BEGIN ") && util::contains(first_line, "PRIVATE KEY"));
}

std::vector<util::TextRange> Secrets::find_in(std::string_view text) const {
  std::vector<util::TextRange> ranges = util::secrets_in_addresses(text);
  const auto offset_of = [&](std::string_view part) { return static_cast<std::size_t>(part.data() - text.data()); };
  const auto add_value_at = [&](std::size_t start) {
    const std::string_view value = value_at(text.substr(start));
    if (!value.empty() && !value.starts_with('$') && !value.starts_with("/") && !value.starts_with("--"))
      ranges.push_back({offset_of(value), value.size()});
  };
  for (const std::string_view word : util::split(text, " \t\r\n\"'`=:;,&|()<>{}[]/@?\\$")) {
    if (is_token(word)) ranges.push_back({offset_of(word), word.size()});
    const std::size_t end = offset_of(word) + word.size();
    const std::string_view rest = text.substr(end);
    // NAME=VALUE and --name=VALUE, but not a requirement such as tiktoken==0.7.
    if (rest.starts_with('=') && !rest.starts_with("==") && is_secret_name(word)) add_value_at(end + 1);
    if (!rest.starts_with(' ') && !rest.starts_with(": ")) continue;
    const std::size_t next = std::min(text.find_first_not_of(": ", end), text.size());
    const bool is_header =
        rest.starts_with(':') && end > word.size() && util::contains("\"'", text.substr(end - word.size() - 1, 1));
    const bool is_login = (word == "-u" || word == "--user") && util::contains(value_at(text.substr(next)), ":") &&
                          !util::contains(value_at(text.substr(next)), ":$");
    if (is_header && is_secret_name(word) && !util::contains(rest.substr(0, rest.find_first_of("\"'")), "$"))
      ranges.push_back({next, std::min(text.find_first_of("\"'\n", next), text.size()) - next});
    if (is_login || (word.starts_with("--") && is_secret_name(word.substr(1)))) add_value_at(next);
  }
  return ranges;
}

void ArgumentMask::add(std::string_view name, std::string_view value) {
  // Shorter values, paths and addresses are ordinary parts of a command. The login in an address is masked anyway.
  constexpr std::size_t kShortestSecret = 5;
  const bool is_ordinary =
      value.size() < kShortestSecret || value.starts_with('/') || util::contains(value, "://") ||
      (value.find_first_not_of("0123456789.") == std::string_view::npos && util::contains(value, "."));
  if (!is_ordinary && !secrets_.is_public_argument(name)) names_by_value_.emplace(value, name);
}

std::string ArgumentMask::apply(std::string_view text) const {
  std::string result(text);
  for (const auto& [value, name] : names_by_value_) result = util::replace_all(result, value, "${" + name + "}");
  return secrets_.mask(result);
}

}  // namespace gfxstack::catalogue
