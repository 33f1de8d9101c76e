#include "base/codec/compress.hpp"

#include <zlib.h>
#include <zstd.h>

#include <bit>
#include <utility>

namespace gfxstack::codec {
namespace {

using util::Bytes;
using ZstdContext = std::unique_ptr<ZSTD_CCtx, std::size_t (*)(ZSTD_CCtx*)>;

constexpr std::size_t kLargestZlibStep = 2 * util::kMiB;
constexpr std::size_t kFrameBuffer = 128 * util::kKiB;
constexpr int kZstdLevel = 3;

std::uint8_t* isal_bytes(Bytes bytes) { return reinterpret_cast<std::uint8_t*>(const_cast<char*>(bytes.data())); }

std::size_t checked(std::size_t zstd_result) {
  if (ZSTD_isError(zstd_result) != 0) throw util::Error(std::string("zstd failed: ") + ZSTD_getErrorName(zstd_result));
  return zstd_result;
}

class ZstdFrame final : public Encoder {
 public:
  ZstdFrame(std::uint64_t size, FarRepeats repeats, Sink sink) : sink_(std::move(sink)) {
    if (!context_) throw std::bad_alloc();
    checked(ZSTD_CCtx_setParameter(context_.get(), ZSTD_c_compressionLevel, kZstdLevel));
    if (repeats == FarRepeats::likely)
      checked(ZSTD_CCtx_setParameter(context_.get(), ZSTD_c_enableLongDistanceMatching, 1));
    checked(ZSTD_CCtx_setParameter(context_.get(), ZSTD_c_windowLog, std::countr_zero(kFrameWindow)));
    checked(ZSTD_CCtx_setPledgedSrcSize(context_.get(), size));
  }

  void write(Bytes bytes) override { run(bytes, ZSTD_e_continue); }
  void finish() override { run({}, ZSTD_e_end); }

 private:
  void run(Bytes bytes, ZSTD_EndDirective directive) {
    ZSTD_inBuffer in{bytes.data(), bytes.size(), 0};
    for (std::size_t unflushed = 1; directive == ZSTD_e_end ? unflushed > 0 : in.pos < in.size;) {
      ZSTD_outBuffer out{buffer_.data(), buffer_.size(), 0};
      unflushed = checked(ZSTD_compressStream2(context_.get(), &out, &in, directive));
      sink_({buffer_.data(), out.pos});
    }
  }

  Sink sink_;
  ZstdContext context_{ZSTD_createCCtx(), ZSTD_freeCCtx};
  std::string buffer_ = std::string(kFrameBuffer, '\0');
};

class ZlibFrame final : public Encoder {
 public:
  explicit ZlibFrame(Sink sink) : sink_(std::move(sink)) {
    if (deflateInit(&state_, Z_DEFAULT_COMPRESSION) != Z_OK) throw std::bad_alloc();
  }
  ~ZlibFrame() override { deflateEnd(&state_); }
  ZlibFrame(const ZlibFrame&) = delete;
  ZlibFrame& operator=(const ZlibFrame&) = delete;

  void write(Bytes bytes) override {
    for (std::size_t at = 0; at < bytes.size(); at += kLargestZlibStep)
      run(bytes.substr(at, kLargestZlibStep), Z_NO_FLUSH);
  }
  void finish() override { run({}, Z_FINISH); }

 private:
  void run(Bytes bytes, int flush) {
    state_.next_in = isal_bytes(bytes);
    state_.avail_in = static_cast<uInt>(bytes.size());
    for (bool is_full = true; is_full; is_full = state_.avail_out == 0) {
      state_.next_out = isal_bytes(buffer_);
      state_.avail_out = static_cast<uInt>(buffer_.size());
      if (deflate(&state_, flush) == Z_STREAM_ERROR) throw util::Error("zlib could not compress");
      sink_({buffer_.data(), buffer_.size() - state_.avail_out});
    }
  }

  Sink sink_;
  z_stream state_{};
  std::string buffer_ = std::string(kFrameBuffer, '\0');
};

}  // namespace

std::string checked_zstd_frame(Bytes bytes) {
  const ZstdContext context(ZSTD_createCCtx(), ZSTD_freeCCtx);
  if (!context) throw std::bad_alloc();
  checked(ZSTD_CCtx_setParameter(context.get(), ZSTD_c_compressionLevel, kZstdLevel));
  checked(ZSTD_CCtx_setParameter(context.get(), ZSTD_c_checksumFlag, 1));
  std::string packed(ZSTD_compressBound(bytes.size()), '\0');
  packed.resize(checked(ZSTD_compress2(context.get(), packed.data(), packed.size(), bytes.data(), bytes.size())));
  return packed;
}

std::unique_ptr<Encoder> frame_encoder(Compression compression, std::uint64_t size, FarRepeats repeats, Sink sink) {
  if (compression == Compression::zlib) return std::make_unique<ZlibFrame>(std::move(sink));
  return std::make_unique<ZstdFrame>(size, repeats, std::move(sink));
}

}  // namespace gfxstack::codec
