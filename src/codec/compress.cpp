#include "codec/compress.hpp"

#include <isa-l/crc.h>
#include <isa-l/igzip_lib.h>
#include <zlib.h>
#include <zstd.h>

#include <algorithm>
#include <bit>
#include <deque>
#include <future>
#include <utility>
#include <vector>

#include "util/parallel.hpp"

namespace gfxstack::codec {
namespace {

using util::Bytes;
using namespace std::string_view_literals;
using ZstdContext = std::unique_ptr<ZSTD_CCtx, std::size_t (*)(ZSTD_CCtx*)>;

constexpr std::size_t kChunk = 2 * util::kMiB;
constexpr std::size_t kMostChunksAtOnce = 16;
constexpr std::size_t kFrameBuffer = 128 * util::kKiB;
constexpr int kZstdLevel = 3;

std::uint8_t* c_bytes(Bytes bytes) { return reinterpret_cast<std::uint8_t*>(const_cast<char*>(bytes.data())); }

std::size_t checked(std::size_t zstd_result) {
  if (ZSTD_isError(zstd_result) != 0) throw util::Error(std::string("zstd failed: ") + ZSTD_getErrorName(zstd_result));
  return zstd_result;
}

// Deflate blocks that end on a byte and refer to nothing before them, so that chunks can be joined.
std::string deflated(const std::string& chunk) {
  std::string packed(chunk.size() + chunk.size() / 100 + util::kKiB, '\0');
  std::vector<std::uint8_t> tables(ISAL_DEF_LVL2_DEFAULT);
  const auto state = std::make_unique<isal_zstream>();
  isal_deflate_stateless_init(state.get());
  state->level = 2;
  state->level_buf = tables.data();
  state->level_buf_size = static_cast<std::uint32_t>(tables.size());
  state->flush = FULL_FLUSH;
  state->next_in = c_bytes(chunk);
  state->avail_in = static_cast<std::uint32_t>(chunk.size());
  state->next_out = c_bytes(packed);
  state->avail_out = static_cast<std::uint32_t>(packed.size());
  if (isal_deflate_stateless(state.get()) != COMP_OK) throw util::Error("ISA-L could not compress");
  packed.resize(state->total_out);
  return packed;
}

std::string zstd_frame(const std::string& chunk) {
  std::string packed(ZSTD_compressBound(chunk.size()), '\0');
  packed.resize(checked(ZSTD_compress(packed.data(), packed.size(), chunk.data(), chunk.size(), kZstdLevel)));
  return packed;
}

class ParallelEncoder final : public Encoder {
 public:
  ParallelEncoder(bool is_gzip, Sink sink) : is_gzip_(is_gzip), sink_(std::move(sink)) {
    if (is_gzip_) sink_("\x1f\x8b\x08\0\0\0\0\0\0\xff"sv);
  }

  void write(Bytes bytes) override {
    while (!bytes.empty()) {
      const Bytes part = bytes.substr(0, kChunk - chunk_.size());
      chunk_.reserve(kChunk);
      chunk_.append(part);
      bytes.remove_prefix(part.size());
      if (chunk_.size() == kChunk) start_chunk();
    }
  }

  void rest() override {
    pass_on_until(0);
    chunk_.shrink_to_fit();
  }

  void finish() override {
    if (!chunk_.empty()) start_chunk();
    pass_on_until(0);
    if (!is_gzip_) return;
    std::string end("\x01\0\0\xff\xff"sv);  // a last block, stored and empty
    for (const std::uint32_t field : {crc_, size_})
      for (unsigned shift = 0; shift < 32; shift += 8) end += static_cast<char>(field >> shift);
    sink_(end);
  }

 private:
  void start_chunk() {
    if (is_gzip_) crc_ = crc32_gzip_refl(crc_, c_bytes(chunk_), chunk_.size());
    size_ += static_cast<std::uint32_t>(chunk_.size());
    pass_on_until(most_at_once_ - 1);
    pending_.push_back(std::async(std::launch::async, is_gzip_ ? deflated : zstd_frame, std::exchange(chunk_, {})));
  }

  void pass_on_until(std::size_t left) {
    for (; pending_.size() > left; pending_.pop_front()) sink_(pending_.front().get());
  }

  bool is_gzip_;
  Sink sink_;
  std::size_t most_at_once_ = std::min(util::usable_cores() + 1, kMostChunksAtOnce);
  std::string chunk_;
  std::deque<std::future<std::string>> pending_;
  std::uint32_t crc_ = 0;
  std::uint32_t size_ = 0;  // gzip keeps only the low bits
};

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
    for (std::size_t at = 0; at < bytes.size(); at += kChunk) run(bytes.substr(at, kChunk), Z_NO_FLUSH);
  }
  void finish() override { run({}, Z_FINISH); }

 private:
  void run(Bytes bytes, int flush) {
    state_.next_in = c_bytes(bytes);
    state_.avail_in = static_cast<uInt>(bytes.size());
    for (bool is_full = true; is_full; is_full = state_.avail_out == 0) {
      state_.next_out = c_bytes(buffer_);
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

std::unique_ptr<Encoder> parallel_encoder(Compression compression, Sink sink) {
  return std::make_unique<ParallelEncoder>(compression == Compression::gzip, std::move(sink));
}

std::unique_ptr<Encoder> frame_encoder(Compression compression, std::uint64_t size, FarRepeats repeats, Sink sink) {
  if (compression == Compression::zlib) return std::make_unique<ZlibFrame>(std::move(sink));
  return std::make_unique<ZstdFrame>(size, repeats, std::move(sink));
}

}  // namespace gfxstack::codec
