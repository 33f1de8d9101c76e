#pragma once

#include <mutex>
#include <optional>
#include <string>

#include "inputs/image/registry_login.hpp"

namespace gfxstack::image {

// The way to one repository: scheme, certificates and login. Threads can share it.
class RegistryClient {
 public:
  RegistryClient(Reference reference, const net::Settings& settings, Access access);

  net::Client& http() { return client_; }
  // For /v2/REPOSITORY/PATH. Nothing is sent before this, so an image that is named by its digest and cached needs no
  // network.
  net::Request request_for(const std::string& path);
  util::Error explained(const net::StatusError& error);

 private:
  Reference reference_;
  Access access_;
  net::Client client_;
  std::mutex mutex_;
  bool secure_ = true;
  std::optional<RegistryLogin> login_;
};

}  // namespace gfxstack::image
