#include "base/net/retries.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <thread>

#include "base/util/interrupt.hpp"

namespace gfxstack::net {
namespace {

using Cause = ConnectionError::Cause;
using std::chrono::milliseconds;

constexpr unsigned kFewestTries = 5;
constexpr milliseconds kFirstPause{250};
constexpr unsigned kMostDoublings = 5;

}  // namespace

std::string start_of_body(Response& response) {
  std::string body(8 * util::kKiB, '\0');
  std::size_t filled = 0;
  try {
    for (std::size_t count = 1; count > 0 && filled < body.size(); filled += count)
      count = response.fill(std::span(body).subspan(filled));
  } catch (const ConnectionError&) {
    return "";
  }
  return body.substr(0, filled);
}

bool Retries::pause(std::chrono::seconds asked) {
  const auto now = std::chrono::steady_clock::now();
  if (failures_++ == 0) failing_since_ = now;
  if (failures_ >= kFewestTries && now - failing_since_ >= 2 * client_.settings().patience) return false;
  const milliseconds length = std::max<milliseconds>(std::min(asked, client_.settings().patience),
                                                     kFirstPause * (1U << std::min(failures_ - 1, kMostDoublings)));
  for (milliseconds slept{0}; slept < length; slept += kFirstPause) {
    util::throw_if_interrupted();
    std::this_thread::sleep_for(kFirstPause);
  }
  return true;
}

void Retries::pause_or_throw(const ConnectionError& error) {
  if (error.cause() == Cause::certificate || (error.cause() == Cause::unreachable && !client_.was_answered()))
    throw util::Error(error.what(), error.help());
  // A server that has never completed a handshake most likely has no TLS, and waiting would not help.
  const bool lacks_tls = error.cause() == Cause::handshake && !client_.was_answered() && failures_ >= kFewestTries - 1;
  if (lacks_tls) throw util::Error(error.what(), error.help());
  if (!pause({})) throw util::Error(fmt::format("{} (tried {} times)", error.what(), failures_), error.help());
}

}  // namespace gfxstack::net
