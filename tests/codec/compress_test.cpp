#include "codec/compress.hpp"

#include <gtest/gtest.h>

#include "codec/content_hash.hpp"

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

}  // namespace
}  // namespace gfxstack::codec
