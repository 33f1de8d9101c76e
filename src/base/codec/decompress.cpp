#include "base/codec/decompress.hpp"

#include <bzlib.h>
#include <isa-l/igzip_lib.h>
#include <lzma.h>
#include <zlib.h>
#define ZSTD_STATIC_LINKING_ONLY  // for ZSTD_customMem
#include <zstd.h>

#include <algorithm>
#include <new>

namespace gfxstack::codec {
namespace {

using util::Bytes;
using namespace std::string_view_literals;

// The most memory that a stream may demand for its window. Offload bundles ask for 128 MiB.
constexpr int kWindowLogLimit = 29;
// Several of the libraries count in 32 bits.
constexpr std::size_t kLargestStep = util::kGiB;

struct Step {
  std::size_t consumed = 0;
  std::size_t produced = 0;
  bool frame_ended = false;
};

// The C libraries never write to their input, but do not all say so.
template <class Byte>
Byte* c_bytes(std::span<const char> bytes) {
  return reinterpret_cast<Byte*>(const_cast<char*>(bytes.data()));
}

// One frame (or member, or stream) after another, each through a fresh start of a library's decoder.
class Decoder : public util::Producer {
 public:
  Decoder(util::Input& input, Frames frames, std::string_view name) : input_(input), frames_(frames), name_(name) {}
  Decoder(const Decoder&) = delete;
  Decoder& operator=(const Decoder&) = delete;

  std::size_t fill(std::span<char> buffer) final {
    std::size_t filled = 0;
    while (filled < buffer.size() && in_frame()) {
      const Bytes source = input_.available().substr(0, kLargestStep);
      const Step done = step(source, buffer.subspan(filled, std::min(buffer.size() - filled, kLargestStep)));
      input_.consume(done.consumed);
      filled += done.produced;
      in_frame_ = !done.frame_ended;
      if (in_frame_ && done.consumed == 0 && done.produced == 0) fail(source.empty() ? "is cut short" : "is damaged");
    }
    return filled;
  }

 protected:
  virtual void start_frame() = 0;
  virtual Step step(Bytes source, std::span<char> target) = 0;

  [[noreturn]] void fail(std::string_view problem) const {
    throw util::FormatError("the " + std::string(name_) + " data " + std::string(problem));
  }

 private:
  bool in_frame() {
    if (in_frame_) return true;
    if (started_) {
      if (frames_ == Frames::one) return false;
      input_.skip_zeros(util::Input::kAll);
      if (input_.available().empty()) return false;
    }
    start_frame();
    started_ = in_frame_ = true;
    return true;
  }

  util::Input& input_;
  Frames frames_;
  std::string_view name_;
  bool started_ = false;
  bool in_frame_ = false;
};

class Gzip final : public Decoder {
 public:
  using Decoder::Decoder;

 private:
  void start_frame() override {
    isal_inflate_init(&state_);
    state_.crc_flag = ISAL_GZIP;
  }

  Step step(Bytes source, std::span<char> target) override {
    state_.next_in = c_bytes<std::uint8_t>(source);
    state_.avail_in = static_cast<std::uint32_t>(source.size());
    state_.next_out = c_bytes<std::uint8_t>(target);
    state_.avail_out = static_cast<std::uint32_t>(target.size());
    const int status = isal_inflate(&state_);
    if (status < 0) fail(status == ISAL_INCORRECT_CHECKSUM ? "fails its checksum" : "is damaged");
    return {source.size() - state_.avail_in, target.size() - state_.avail_out, state_.block_state == ISAL_BLOCK_FINISH};
  }

  inflate_state state_{};
};

// Not ISA-L, which reads past the end of a zlib stream: an old bundle's length is known only from where it ends.
class Zlib final : public Decoder {
 public:
  using Decoder::Decoder;
  ~Zlib() override { inflateEnd(&state_); }

 private:
  void start_frame() override {
    inflateEnd(&state_);
    if (inflateInit(&state_) != Z_OK) throw std::bad_alloc();
  }

  Step step(Bytes source, std::span<char> target) override {
    state_.next_in = c_bytes<Bytef>(source);
    state_.avail_in = static_cast<uInt>(source.size());
    state_.next_out = c_bytes<Bytef>(target);
    state_.avail_out = static_cast<uInt>(target.size());
    const int status = inflate(&state_, Z_NO_FLUSH);
    if (status != Z_OK && status != Z_STREAM_END && status != Z_BUF_ERROR) fail("is damaged");
    return {source.size() - state_.avail_in, target.size() - state_.avail_out, status == Z_STREAM_END};
  }

  z_stream state_{};
};

class Zstd final : public Decoder {
 public:
  Zstd(util::Input& input, Frames frames, std::span<char> window)
      : Decoder(input, frames, "zstd"), window_(window), state_(ZSTD_createDCtx_advanced({allocate, release, this})) {}
  ~Zstd() override { ZSTD_freeDCtx(state_); }

 private:
  // The library has two allocations at most: its state, which is small, and then its window.
  static void* allocate(void* self, std::size_t size) {
    const std::span<char> window = static_cast<Zstd*>(self)->window_;
    return size > util::kMiB && size <= window.size() ? window.data() : ::operator new(size, std::nothrow);
  }
  static void release(void* self, void* memory) {
    if (memory != static_cast<Zstd*>(self)->window_.data()) ::operator delete(memory);
  }
  void start_frame() override {
    if (state_ == nullptr) throw std::bad_alloc();
    ZSTD_DCtx_setParameter(state_, ZSTD_d_windowLogMax, kWindowLogLimit);
  }

  Step step(Bytes source, std::span<char> target) override {
    ZSTD_inBuffer in{source.data(), source.size(), 0};
    ZSTD_outBuffer out{target.data(), target.size(), 0};
    const std::size_t status = ZSTD_decompressStream(state_, &out, &in);
    if (ZSTD_isError(status) != 0) fail(std::string("is damaged (") + ZSTD_getErrorName(status) + ")");
    return {in.pos, out.pos, status == 0};
  }

  std::span<char> window_;
  ZSTD_DCtx* state_;
};

class Xz final : public Decoder {
 public:
  using Decoder::Decoder;
  ~Xz() override { lzma_end(&state_); }

 private:
  void start_frame() override {
    if (lzma_stream_decoder(&state_, std::uint64_t{1} << kWindowLogLimit, 0) != LZMA_OK) throw std::bad_alloc();
  }

  Step step(Bytes source, std::span<char> target) override {
    state_.next_in = c_bytes<std::uint8_t>(source);
    state_.avail_in = source.size();
    state_.next_out = c_bytes<std::uint8_t>(target);
    state_.avail_out = target.size();
    const lzma_ret status = lzma_code(&state_, LZMA_RUN);
    if (status == LZMA_MEMLIMIT_ERROR) fail("needs a window larger than the limit");
    if (status != LZMA_OK && status != LZMA_STREAM_END && status != LZMA_BUF_ERROR) fail("is damaged");
    return {source.size() - state_.avail_in, target.size() - state_.avail_out, status == LZMA_STREAM_END};
  }

  lzma_stream state_{};
};

class Bzip2 final : public Decoder {
 public:
  using Decoder::Decoder;
  ~Bzip2() override { BZ2_bzDecompressEnd(&state_); }

 private:
  void start_frame() override {
    BZ2_bzDecompressEnd(&state_);
    if (BZ2_bzDecompressInit(&state_, 0, 0) != BZ_OK) throw std::bad_alloc();
  }

  Step step(Bytes source, std::span<char> target) override {
    state_.next_in = c_bytes<char>(source);
    state_.avail_in = static_cast<unsigned>(source.size());
    state_.next_out = target.data();
    state_.avail_out = static_cast<unsigned>(target.size());
    const int status = BZ2_bzDecompress(&state_);
    if (status != BZ_OK && status != BZ_STREAM_END) fail("is damaged");
    return {source.size() - state_.avail_in, target.size() - state_.avail_out, status == BZ_STREAM_END};
  }

  bz_stream state_{};
};

}  // namespace

Compression sniff_compression(Bytes head) {
  if (head.starts_with("\x1f\x8b\x08")) return Compression::gzip;
  const bool skippable_frame = head.size() >= 4 && (head[0] & 0xF0) == 0x50 && head.substr(1, 3) == "\x2a\x4d\x18";
  if (head.starts_with("\x28\xb5\x2f\xfd") || skippable_frame) return Compression::zstd;
  if (head.starts_with("\3757zXZ\0"sv)) return Compression::xz;
  if (head.starts_with("BZh") && head.size() >= 6 && head.substr(4, 2) == "1A") return Compression::bzip2;
  return Compression::none;
}

std::unique_ptr<util::Producer> decompress(util::Input& input, Compression compression, Frames frames,
                                           std::span<char> window) {
  switch (compression) {
    case Compression::gzip:
      return std::make_unique<Gzip>(input, frames, "gzip");
    case Compression::zlib:
      return std::make_unique<Zlib>(input, frames, "zlib");
    case Compression::zstd:
      return std::make_unique<Zstd>(input, frames, window);
    case Compression::xz:
      return std::make_unique<Xz>(input, frames, "xz");
    case Compression::bzip2:
      return std::make_unique<Bzip2>(input, frames, "bzip2");
    case Compression::none:
      break;
  }
  return util::producer_of(
      [&input](std::span<char> buffer) { return input.take(buffer.size()).copy(buffer.data(), buffer.size()); });
}

}  // namespace gfxstack::codec
