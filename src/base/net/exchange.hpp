#pragma once

// One HTTP request and its response, through libcurl. Most callers want a Download, which adds redirects and retries.

#include <chrono>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "base/net/url.hpp"
#include "base/util/file.hpp"
#include "base/util/stream.hpp"

namespace gfxstack::net {

struct Settings {
  bool plain_http = false;  // allowed beyond loopback
  // Each holds authorities to trust beside the system's (*.crt), or the client's own pair (NAME.cert, NAME.key).
  std::vector<util::Path> certificate_folders;
  // The longest wait for a silent server, and the longest pause that a busy one may ask for.
  std::chrono::seconds patience{30};
};

// No response came, or only a part of one.
class ConnectionError : public util::Error {
 public:
  enum class Cause { unreachable, certificate, handshake, broken };

  ConnectionError(Cause cause, const std::string& message, std::string help = {})
      : Error(message, std::move(help)), cause_(cause) {}
  Cause cause() const { return cause_; }

 private:
  Cause cause_;
};

// The body is taken from the network only as fast as fill() asks for it.
class Response : public util::Producer {
 public:
  virtual long status() const = 0;
  // By its name in lower case; empty if there is none. Repeated ones are joined by commas.
  virtual std::string header(const std::string& name) const = 0;
  // The absolute address in a redirect's Location.
  virtual std::string redirect() const = 0;
  // Zero if there is no Retry-After.
  virtual std::chrono::seconds retry_after() const = 0;
};

// What a request other than a plain GET carries.
struct Sending {
  std::string method;
  util::Producer* body = nullptr;  // of `size` bytes; null for none
  std::uint64_t size = 0;
};

// Keeps connections for reuse. It can be shared by threads, and must outlive its responses. Nothing is initialised
// before the first request.
class Client {
 public:
  explicit Client(Settings settings);
  ~Client();
  Client(const Client&) = delete;
  Client& operator=(const Client&) = delete;

  const Settings& settings() const { return settings_; }
  // Whether any server has answered yet. Until then, one that cannot be reached is more likely misnamed than down.
  bool was_answered() const;

  // A GET, or with `form` a POST. Returns when the headers have come.
  std::unique_ptr<Response> send(const Url& url, const std::vector<std::string>& headers = {},
                                 const std::optional<std::string>& form = {});
  std::unique_ptr<Response> send(const Url& url, const std::vector<std::string>& headers, const Sending& sending);

 private:
  struct Pool;
  class Exchange;

  std::unique_ptr<Exchange> prepare(const Url& url);

  Settings settings_;
  std::unique_ptr<Pool> pool_;
};

}  // namespace gfxstack::net
