#pragma once

// Addresses lose their credentials as a spec is read, so that nothing later can write one down.

#include <string>
#include <string_view>
#include <vector>

#include "base/util/file.hpp"
#include "inputs/spec/field.hpp"

namespace gfxstack::spec {

struct Login {
  std::string origin;     // https://host[:port]
  std::string user_info;  // USER[:PASSWORD] as in an address; ${NAME} is not expanded yet
  util::Path file;        // the requirements file that holds it, if one does
};

using Logins = std::vector<Login>;

// An http, https or file address, perhaps after "git+", without its user and password, which go to `logins`.
// Errors do not repeat the address.
std::string without_login(std::string_view address, Logins& logins);

// The same for a field, and without a final slash. Empty if it is not set.
std::string read_address(const Field& field, Logins& logins);

// "https://host:8443" of an address, or nothing for a file.
std::string origin_of(std::string_view address);

// Whether it has no credentials, and nothing that a shell or a requirements file would read as more than a word.
bool is_plain_address(std::string_view text);

}  // namespace gfxstack::spec
