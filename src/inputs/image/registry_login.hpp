#pragma once

// A registry refuses the first request with a challenge. For "Basic" it wants the password itself. For "Bearer" it
// names a token service, which trades the password, an identity token or nothing for a token that soon expires.

#include <mutex>
#include <optional>
#include <string>

#include "base/net/challenge.hpp"
#include "base/net/download.hpp"
#include "inputs/image/credentials.hpp"

namespace gfxstack::image {

enum class Access { pull, push };

class RegistryLogin final : public net::Authorizer {
 public:
  // `secure` tells whether the registry is reached by https.
  RegistryLogin(net::Client& client, Reference reference, bool secure, Access access)
      : client_(client), reference_(std::move(reference)), secure_(secure), access_(access) {}

  std::string authorization() override;
  bool renew(const std::string& refused, const std::string& challenges) override;

  // What to tell a user who was refused.
  std::string advice();

 private:
  std::string fetch_token(const net::Challenge& challenge);

  net::Client& client_;
  Reference reference_;
  bool secure_;
  Access access_;
  std::mutex mutex_;
  std::optional<CredentialSearch> search_;  // made at the first challenge, since a helper can be slow
  std::string authorization_;
};

}  // namespace gfxstack::image
