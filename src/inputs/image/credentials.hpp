#pragma once

// Logins as `docker login` and `podman login` leave them: in a JSON file, or with a helper program that it names.

#include <optional>
#include <string>
#include <vector>

#include "inputs/image/reference.hpp"

namespace gfxstack::image {

struct Credentials {
  std::string user;
  std::string password;
  std::string identity_token;  // an OAuth 2 refresh token, in place of the password
  std::string found_in;        // for messages
};

struct CredentialSearch {
  std::optional<Credentials> found;
  // A broken file or helper must not bar a public image, so its fault is told only if access is refused.
  std::vector<std::string> faults;
};

CredentialSearch find_credentials(const Reference& reference);

}  // namespace gfxstack::image
