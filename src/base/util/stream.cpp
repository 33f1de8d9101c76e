#include "base/util/stream.hpp"

#include <algorithm>

namespace gfxstack::util {
namespace {

class FunctionProducer final : public Producer {
 public:
  explicit FunctionProducer(std::function<std::size_t(std::span<char>)> function) : function_(std::move(function)) {}
  std::size_t fill(std::span<char> buffer) override { return function_(buffer); }

 private:
  std::function<std::size_t(std::span<char>)> function_;
};

class FunctionStream final : public Stream {
 public:
  explicit FunctionStream(std::function<Bytes()> function) : function_(std::move(function)) {}
  Bytes next() override { return function_(); }

 private:
  std::function<Bytes()> function_;
};

class Buffered final : public Stream {
 public:
  explicit Buffered(std::unique_ptr<Producer> producer) : producer_(std::move(producer)) {}

  Bytes next() override {
    if (buffer_.size() < chunk_size_) buffer_.resize(chunk_size_);
    const std::size_t count = producer_->fill({buffer_.data(), chunk_size_});
    if (count == chunk_size_) chunk_size_ = std::min(chunk_size_ * 4, kLargest);
    return {buffer_.data(), count};
  }

  std::uint64_t jump(std::uint64_t count) override {
    const std::uint64_t jumped = producer_->jump(count);
    if (jumped > 0) chunk_size_ = kSmallest;
    return jumped;
  }

 private:
  static constexpr std::size_t kSmallest = 4 * kKiB;
  static constexpr std::size_t kLargest = 256 * kKiB;

  std::unique_ptr<Producer> producer_;
  std::string buffer_;
  std::size_t chunk_size_ = kSmallest;
};

class Limited final : public Stream {
 public:
  Limited(Input& input, std::uint64_t count) : input_(input), left_(count) {}

  Bytes next() override {
    const Bytes chunk = input_.take(left_);
    left_ -= chunk.size();
    return chunk;
  }

  std::uint64_t jump(std::uint64_t count) override {
    const std::uint64_t skipped = input_.skip(std::min(count, left_));
    left_ -= skipped;
    return skipped;
  }

 private:
  Input& input_;
  std::uint64_t left_;
};

}  // namespace

std::unique_ptr<Producer> producer_of(std::function<std::size_t(std::span<char>)> fill) {
  return std::make_unique<FunctionProducer>(std::move(fill));
}

std::unique_ptr<Stream> stream_of(std::function<Bytes()> next) {
  return std::make_unique<FunctionStream>(std::move(next));
}

std::unique_ptr<Stream> buffered(std::unique_ptr<Producer> producer) {
  return std::make_unique<Buffered>(std::move(producer));
}

std::unique_ptr<Stream> next_bytes(Input& input, std::uint64_t count) {
  return std::make_unique<Limited>(input, count);
}

Bytes Input::available() {
  if (!carried().empty()) return carried();
  if (chunk_.empty() && stream_) chunk_ = stream_->next();
  return chunk_;
}

Bytes Input::peek(std::size_t count) {
  if (const Bytes ready = available(); ready.size() >= count) return ready.substr(0, count);
  carry_.erase(0, carry_start_);
  carry_start_ = 0;
  while (carry_.size() < count) {
    if (chunk_.empty() && stream_) chunk_ = stream_->next();
    if (chunk_.empty()) break;
    const Bytes piece = chunk_.substr(0, count - carry_.size());
    carry_ += piece;
    chunk_.remove_prefix(piece.size());
  }
  return carry_;
}

void Input::consume(std::size_t count) {
  const std::size_t from_carry = std::min(count, carried().size());
  carry_start_ += from_carry;
  chunk_.remove_prefix(count - from_carry);
  position_ += count;
}

Bytes Input::take(std::uint64_t limit) {
  if (limit == 0) return {};
  const Bytes chunk = available().substr(0, limit);
  consume(chunk.size());
  return chunk;
}

std::uint64_t Input::skip(std::uint64_t count) {
  std::uint64_t left = count;
  while (left > 0) {
    if (carried().empty() && chunk_.empty() && stream_) {
      const std::uint64_t jumped = stream_->jump(left);
      position_ += jumped;
      left -= jumped;
    }
    const Bytes chunk = take(left);
    if (chunk.empty()) break;
    left -= chunk.size();
  }
  return count - left;
}

void Input::skip_zeros(std::uint64_t end) {
  while (position_ < end) {
    const Bytes chunk = available().substr(0, end - position_);
    const std::size_t zeros = std::min(chunk.find_first_not_of('\0'), chunk.size());
    consume(zeros);
    if (chunk.empty() || zeros < chunk.size()) return;
  }
}

std::string Input::read(std::uint64_t count) {
  std::string bytes;
  for (Bytes chunk; !(chunk = take(count - bytes.size())).empty();) bytes += chunk;
  return bytes;
}

}  // namespace gfxstack::util
