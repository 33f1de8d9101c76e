#include "base/util/mask.hpp"

#include <algorithm>

#include "base/util/text.hpp"

namespace gfxstack::util {
namespace {

bool is_secret_parameter(std::string_view name) {
  return matches_any(
      {"*token*", "*key*", "sig", "*signature*", "*secret*", "*pass*", "*credential*", "*auth*", "jwt", "code"},
      lower(name));
}

}  // namespace

std::vector<TextRange> secrets_in_addresses(std::string_view text) {
  constexpr std::string_view kMark = "://";
  std::vector<TextRange> ranges;
  const auto add = [&](std::string_view part) {
    if (!part.empty() && !part.starts_with('$'))
      ranges.push_back({static_cast<std::size_t>(part.data() - text.data()), part.size()});
  };
  for (std::size_t mark = text.find(kMark); mark != std::string_view::npos;) {
    const std::size_t start = mark + kMark.size();
    mark = text.find(kMark, start);
    std::string_view address = text.substr(start, mark - start);
    address = address.substr(0, address.find_first_of(" \t\r\n\"'<>`"));

    // A password may hold a slash that nobody encoded, but a path may hold an @ too, as in NAME:TAG@DIGEST.
    const std::string_view authority = address.substr(0, address.find('/'));
    const std::string_view after_colon = authority.substr(std::min(authority.rfind(':'), authority.size()));
    const bool is_cut_password = !contains(authority, "@") && after_colon.size() > 1 &&
                                 !parse_unsigned(after_colon.substr(1)) && !authority.ends_with(']') &&
                                 !contains(address, "@sha");
    const std::size_t at = is_cut_password ? address.find('@') : authority.rfind('@');
    if (const std::string_view login = address.substr(0, at);
        at != std::string_view::npos && login != "git" && !address.substr(at).starts_with("@sha")) {
      const std::size_t colon = login.find(':');
      // A token may stand in the user's place, so the user is hidden too, unless the password is a variable.
      if (colon == std::string_view::npos || !login.substr(colon).starts_with(":$")) add(login);
      if (colon != std::string_view::npos && login.starts_with('$')) add(login.substr(colon + 1));
    }

    if (const std::size_t query = address.find('?'); query != std::string_view::npos)
      for (const std::string_view pair : split(address.substr(query + 1), "&"))
        if (const std::size_t equals = pair.find('=');
            equals != std::string_view::npos && is_secret_parameter(pair.substr(0, equals)))
          add(pair.substr(equals + 1));
  }
  return ranges;
}

std::string masked(std::string_view text, std::vector<TextRange> ranges) {
  std::ranges::sort(ranges, {}, &TextRange::start);
  std::string result;
  std::size_t done = 0;
  for (const TextRange& range : ranges) {
    if (range.start >= done) result.append(text.substr(done, range.start - done)).append("***");
    done = std::max(done, range.start + range.size);
  }
  return result.append(text.substr(done));
}

}  // namespace gfxstack::util
