#include "base/codec/compress.hpp"

#include <gtest/gtest.h>

#include "base/codec/chunks.hpp"
#include "base/codec/content_hash.hpp"
#include "base/codec/deflate_blocks.hpp"

namespace gfxstack::codec {
namespace {

std::string noise(std::size_t size) {
  std::string bytes;
  while (bytes.size() < size) {
    const std::uint64_t word = content_hash(std::to_string(bytes.size()));
    bytes.append(reinterpret_cast<const char*>(&word), sizeof word);
  }
  return bytes;
}

std::string frame_of(const std::string& plain, FarRepeats repeats) {
  std::string packed;
  const auto encoder =
      frame_encoder(Compression::zstd, plain.size(), repeats, [&](util::Bytes bytes) { packed += bytes; });
  encoder->write(plain);
  encoder->finish();
  return packed;
}

TEST(FrameEncoder, StoresAFarRepeatOnceAndLosesNothingEitherWay) {
  const std::string once = noise(4 * util::kMiB);
  const std::string twice = once + "x" + once;
  EXPECT_LT(frame_of(twice, FarRepeats::likely).size(), once.size() + once.size() / 10);
  for (const FarRepeats repeats : {FarRepeats::likely, FarRepeats::unlikely}) {
    const std::string packed = frame_of(twice, repeats);
    util::Input input(packed);
    util::Input inflated(util::buffered(decompress(input, Compression::zstd)));
    EXPECT_TRUE(inflated.read(twice.size()) == twice);
    EXPECT_TRUE(inflated.available().empty());
  }
}

TEST(ChunkedEncoder, SplicingGivesWhatWritingGives) {
  const std::string middle = noise(3 * util::kMiB) + std::string(2 * util::kMiB, 'a') + noise(1000);
  for (const Compression compression : {Compression::gzip, Compression::zstd}) {
    std::string written;
    ChunkedEncoder plain(compression, [&](util::Bytes bytes) { written += bytes; });
    plain.write("before");
    plain.cut();
    plain.write(middle);
    plain.cut();
    plain.write("after");
    plain.finish();

    std::string chunks;
    ChunkPacker packer(compression, [&](util::Bytes bytes) { chunks += bytes; });
    for (std::size_t at = 0; at < middle.size(); at += 99'999) packer.write(util::Bytes(middle).substr(at, 99'999));
    const Tally tally = packer.cut();
    packer.rest();
    std::string spliced;
    ChunkedEncoder joined(compression, [&](util::Bytes bytes) { spliced += bytes; });
    joined.write("before");
    joined.splice({util::source_of(chunks), tally});
    joined.write("after");
    joined.finish();

    EXPECT_TRUE(spliced == written);
    util::Input input(spliced);
    util::Input inflated(util::buffered(decompress(input, compression)));
    EXPECT_TRUE(inflated.read(2 * middle.size()) == "before" + middle + "after");
  }
}

TEST(DeflateBlocks, StoresNoiseAndCompressesWhatLiesBetween) {
  const std::string dense = noise(64 * util::kKiB);
  std::string text;
  while (text.size() < dense.size()) text += std::to_string(text.size() % 1000) + " ";
  const std::string packed = deflate_blocks(dense + text.substr(0, dense.size()) + dense);
  EXPECT_NE(packed.find(dense.substr(0, 32 * util::kKiB)), std::string::npos);
  EXPECT_LT(packed.size(), 2 * dense.size() + text.size() / 10);
}

}  // namespace
}  // namespace gfxstack::codec
