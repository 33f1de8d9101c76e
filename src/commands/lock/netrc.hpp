#pragma once

// The file of logins that curl, git, pip, uv and apt all read.

#include <string>
#include <string_view>
#include <vector>

namespace gfxstack::lock {

struct Credential {
  std::string host;
  std::string user;
  std::string password;
};

// Its complete entries. The default one is left out: it would go to any server.
std::vector<Credential> parse_netrc(std::string_view text);

// With the first entry of each host, since some readers take the first and some the last.
std::string to_netrc(const std::vector<Credential>& credentials);

}  // namespace gfxstack::lock
