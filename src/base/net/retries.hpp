#pragma once

// When a transfer is worth another try, in either direction.

#include <chrono>
#include <string>

#include "base/net/exchange.hpp"

namespace gfxstack::net {

// One for the first challenge, and one in case the token that another thread got has expired already.
inline constexpr int kMostRenewals = 2;

inline bool may_pass(long status) { return status == 408 || status == 429 || (status >= 500 && status != 501); }

// Reading a short body to its end also keeps the connection fit for the next request.
std::string start_of_body(Response& response);

class Retries {
 public:
  explicit Retries(const Client& client) : client_(client) {}

  // Waits, longer each time and at least as long as the server asked. Returns false once there have been five
  // tries, and they have taken twice the patience of the settings.
  bool pause(std::chrono::seconds asked);
  // What it throws is a plain Error, so that a transfer that waits for this one does not multiply the tries.
  void pause_or_throw(const ConnectionError& error);
  void start_anew() { failures_ = 0; }

 private:
  const Client& client_;
  unsigned failures_ = 0;
  std::chrono::steady_clock::time_point failing_since_;
};

}  // namespace gfxstack::net
