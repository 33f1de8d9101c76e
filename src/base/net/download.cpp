#include "base/net/download.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "base/util/text.hpp"

namespace gfxstack::net {
namespace {

using Cause = ConnectionError::Cause;

constexpr int kMostRedirects = 10;

bool is_redirect(long status) { return (status >= 301 && status <= 303) || status == 307 || status == 308; }

}  // namespace

StatusError::StatusError(const Url& url, long status, std::string body)
    : Error(fmt::format("{} answered with status {}", url.origin(), status)), status_(status), body_(std::move(body)) {}

Download::Download(Client& client, Request request)
    : client_(client),
      request_(std::move(request)),
      end_(request_.count ? request_.offset + *request_.count : request_.size),
      position_(request_.offset),
      retries_(client) {}

// Leaves in `url` the address that answered.
std::unique_ptr<Response> Download::follow_redirects(const std::string& authorization, Url& url) {
  for (int redirects = 0;; ++redirects) {
    const bool at_home = url.origin() == request_.url.origin();
    if (request_.form && !at_home) throw util::Error(request_.url.origin() + " redirects a login to " + url.origin());
    std::vector<std::string> headers = request_.headers;
    if (at_home && !authorization.empty()) headers.push_back("Authorization: " + authorization);
    if (position_ > 0 || request_.count)
      headers.push_back(fmt::format("Range: bytes={}-{}", position_, request_.count ? std::to_string(*end_ - 1) : ""));

    std::unique_ptr<Response> response = client_.send(url, headers, request_.form);
    if (!is_redirect(response->status()) || response->header("location").empty()) return response;
    if (redirects == kMostRedirects)
      throw util::Error(fmt::format("{} redirects more than {} times", request_.url.origin(), kMostRedirects));
    Url next = Url::parse(response->redirect());
    if (url.secure && !next.secure)
      throw util::Error(url.origin() + " redirects to " + next.origin() + ", which is not encrypted");
    start_of_body(*response);
    url = std::move(next);
  }
}

// Always from the first address, since those that it redirects to are signed for a short time.
void Download::connect() {
  for (int renewals = 0;;) {
    Authorizer* authorizer = request_.authorizer;
    const std::string authorization = authorizer != nullptr ? authorizer->authorization() : request_.authorization;
    Url url = request_.url;
    std::unique_ptr<Response> response = follow_redirects(authorization, url);
    const long status = response->status();
    if (status == 200 || status == 206) {
      accept(std::move(response), url);
      return;
    }
    std::string body = start_of_body(*response);
    const std::string challenges = response->header("www-authenticate");
    const std::chrono::seconds asked = response->retry_after();
    response.reset();
    // A challenge from another origin must not draw out our credentials.
    if (status == 401 && authorizer != nullptr && url.origin() == request_.url.origin() && renewals++ < kMostRenewals &&
        authorizer->renew(authorization, challenges))
      continue;
    if (!may_pass(status) || !retries_.pause(asked)) throw StatusError(url, status, std::move(body));
    renewals = 0;
  }
}

void Download::accept(std::unique_ptr<Response> response, const Url& url) {
  // A server may ignore Range, and then sends everything.
  std::optional<std::uint64_t> first = 0;
  std::optional<std::uint64_t> size = util::parse_unsigned(response->header("content-length"));
  if (response->status() == 206) {
    const std::string range = response->header("content-range");
    const std::vector<std::string_view> parts = util::split(range, " -/");  // bytes FIRST-LAST/SIZE
    first = parts.size() == 4 ? util::parse_unsigned(parts[1]) : std::nullopt;
    if (!first || *first > position_) throw util::Error(url.origin() + " sent another range than was asked for");
    size = util::parse_unsigned(parts[3]);
  }
  if (size && request_.size && *size != *request_.size)
    throw util::Error(
        fmt::format("{} has {} bytes of it, but there should be {}", url.origin(), *size, *request_.size));
  if (size && (!end_ || (*size < *end_ && *size >= position_))) end_ = size;
  whole_size_ = size;
  unwanted_ = position_ - *first;
  response_ = std::move(response);
  answering_url_ = url;
}

std::size_t Download::receive(std::span<char> buffer) {
  if (request_.count && position_ == *end_) return 0;
  if (!response_) connect();
  while (unwanted_ > 0) {
    const std::size_t count = response_->fill(buffer.first(std::min(buffer.size(), unwanted_)));
    if (count == 0) throw ConnectionError(Cause::broken, request_.url.origin() + " ended the transfer early");
    unwanted_ -= count;
  }
  if (request_.count) buffer = buffer.first(std::min(buffer.size(), *end_ - position_));
  if (buffer.empty()) return 0;
  const std::size_t count = response_->fill(buffer);
  position_ += count;
  if (end_ && position_ > *end_)
    throw util::Error(fmt::format("{} sent more than the {} bytes that it should have", request_.url.origin(), *end_));
  if (count == 0 && end_ && position_ < *end_ && (whole_size_ || request_.size))
    throw ConnectionError(Cause::broken, request_.url.origin() + " ended the transfer early");
  return count;
}

void Download::recover(const ConnectionError& error) {
  response_.reset();
  retries_.pause_or_throw(error);
}

std::size_t Download::fill(std::span<char> buffer) {
  while (true) {
    try {
      const std::size_t count = receive(buffer);
      retries_.start_anew();
      return count;
    } catch (const ConnectionError& error) {
      if (end_ && position_ == *end_ && response_) return 0;
      recover(error);
    }
  }
}

std::string Download::read_all(std::uint64_t limit) {
  const std::optional<std::uint64_t> known_end = end_;
  std::array<char, 16 * util::kKiB> buffer{};
  while (true) {
    try {
      std::string bytes;
      while (const std::size_t count = receive(buffer)) {
        if (bytes.append(buffer.data(), count).size() > limit)
          throw util::Error(request_.url.origin() + " sent more than the limit of " + util::human_bytes(limit));
      }
      return bytes;
    } catch (const ConnectionError& error) {
      recover(error);
      position_ = request_.offset;
      end_ = known_end;
    }
  }
}

}  // namespace gfxstack::net
