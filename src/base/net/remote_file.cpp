#include "base/net/remote_file.hpp"

#include <algorithm>

namespace gfxstack::net {
namespace {

constexpr std::uint64_t kFirstWindow = 64 * util::kKiB;
constexpr std::uint64_t kLargestWindow = 4 * util::kMiB;
constexpr std::uint64_t kLargestWithoutSize = 128 * util::kMiB;

class RemoteFile final : public util::Source {
 public:
  RemoteFile(Client& client, Request request) : client_(client), request_(std::move(request)) {
    request_.count = kFirstWindow;
    Download start(client_, request_);
    window_ = start.read_all(kFirstWindow);
    request_.size = start.whole_size();
    if (request_.size) return;
    // A mirror may stream a document without giving its length.
    request_.count.reset();
    window_ = Download(client_, request_).read_all(kLargestWithoutSize);
    request_.size = window_.size();
  }

  std::uint64_t size() const override { return request_.size.value_or(0); }

  std::size_t read_some(std::uint64_t offset, std::span<char> buffer) const override {
    if (offset < request_.offset || offset - request_.offset >= window_.size()) {
      request_.offset = offset;
      request_.count = std::min({std::max(4 * window_.size(), kFirstWindow), kLargestWindow, size() - offset});
      window_ = Download(client_, request_).read_all(kLargestWindow);
    }
    return window_.copy(buffer.data(), buffer.size(), offset - request_.offset);
  }

 private:
  Client& client_;
  mutable Request request_;  // of the window
  mutable std::string window_;
};

}  // namespace

util::SourcePtr remote_file(Client& client, Request request) {
  return std::make_shared<RemoteFile>(client, std::move(request));
}

}  // namespace gfxstack::net
