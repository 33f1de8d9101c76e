#pragma once

// WWW-Authenticate (RFC 9110, section 11.6.1). Commas part both the challenges and their parameters:
//
//   Bearer realm="https://auth.example/token",scope="repository:a:pull,push", Basic realm=site

#include <map>
#include <string>
#include <string_view>
#include <vector>

namespace gfxstack::net {

struct Challenge {
  std::string scheme;                             // in lower case
  std::map<std::string, std::string> parameters;  // names in lower case

  // Empty if there is none.
  std::string parameter(const std::string& name) const { return parameters.contains(name) ? parameters.at(name) : ""; }
};

// Servers are sloppy here, so what makes no sense is passed over.
std::vector<Challenge> parse_challenges(std::string_view header);

}  // namespace gfxstack::net
