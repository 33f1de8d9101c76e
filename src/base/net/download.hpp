#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "base/net/retries.hpp"

namespace gfxstack::net {

// Supplies the Authorization header. Downloads on several threads share one.
class Authorizer {
 public:
  virtual ~Authorizer() = default;
  // Empty for none.
  virtual std::string authorization() = 0;
  // The server refused `refused` with this WWW-Authenticate header. Returns whether another try is worth making.
  virtual bool renew(const std::string& refused, const std::string& challenges) = 0;
};

struct Request {
  Url url;
  std::vector<std::string> headers;
  // These three hold secrets, and so go only to the origin of `url`.
  std::string authorization;
  Authorizer* authorizer = nullptr;
  std::optional<std::string> form;

  std::optional<std::uint64_t> size;  // that the whole resource must have
  // The part that is wanted; it stops at the end, and without `count` only there.
  std::uint64_t offset = 0;
  std::optional<std::uint64_t> count;
};

// The server said no, and trying again did not or would not help.
class StatusError : public util::Error {
 public:
  StatusError(const Url& url, long status, std::string body);
  long status() const { return status_; }
  // The start of it.
  const std::string& body() const { return body_; }

 private:
  long status_;
  std::string body_;
};

// A resource as one stream of bytes, across redirects, busy servers and broken connections. It never ends early
// without an Error.
class Download final : public util::Producer {
 public:
  Download(Client& client, Request request);

  std::size_t fill(std::span<char> buffer) override;
  // Instead of fill(), for a small document. It may change at any time, so a broken transfer starts over.
  std::string read_all(std::uint64_t limit);
  // Of the response that gave the last bytes.
  std::string header(const std::string& name) const { return response_ ? response_->header(name) : ""; }
  // Of the whole resource, if the server has said.
  std::optional<std::uint64_t> whole_size() const { return whole_size_; }
  // Where those bytes came from, after redirects.
  const Url& answering_url() const { return answering_url_; }

 private:
  std::unique_ptr<Response> follow_redirects(const std::string& authorization, Url& url);
  void connect();
  void accept(std::unique_ptr<Response> response, const Url& url);
  std::size_t receive(std::span<char> buffer);
  void recover(const ConnectionError& error);

  Client& client_;
  Request request_;
  std::optional<std::uint64_t> end_;
  std::optional<std::uint64_t> whole_size_;
  std::unique_ptr<Response> response_;
  Url answering_url_;
  std::uint64_t position_;      // in the resource, of the next byte to hand over
  std::uint64_t unwanted_ = 0;  // bytes that the response has before that one
  Retries retries_;
};

}  // namespace gfxstack::net
