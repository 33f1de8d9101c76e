#include "util/stream.hpp"

#include <gtest/gtest.h>

#include "util/source.hpp"

namespace gfxstack::util {
namespace {

TEST(Input, GivesTheSameBytesWhateverTheChunks) {
  const std::string data("abcdef\0\0\0ghijkl", 15);
  for (std::size_t size = 1; size <= data.size(); ++size) {
    Input whole(data);
    Input input(stream_of([&] { return whole.take(size); }));
    EXPECT_EQ(input.peek(4), "abcd");
    input.consume(1);
    EXPECT_EQ(input.read(2), "bc");
    EXPECT_EQ(input.skip(3), 3);
    input.skip_zeros(100);
    EXPECT_EQ(input.position(), 9);
    EXPECT_EQ(input.peek(100), "ghijkl");
    EXPECT_EQ(input.skip(), 6);
  }
}

TEST(ReadAhead, DeliversAllBytesAndThenTheFailure) {
  int calls = 0;
  Input input(read_ahead(producer_of([&](std::span<char> buffer) -> std::size_t {
    if (calls == 26) throw Error("broken");
    buffer[0] = static_cast<char>('a' + calls++);
    return 1;
  })));
  EXPECT_EQ(input.read(26), "abcdefghijklmnopqrstuvwxyz");
  EXPECT_THROW(input.available(), Error);
}

TEST(ReadAhead, CanBeAbandoned) {
  Input input(read_ahead(producer_of([](std::span<char> buffer) { return buffer.size(); })));
  EXPECT_EQ(input.skip(10 * kMiB), 10 * kMiB);
}

TEST(Source, RefusesWhatLiesOutside) {
  const SourcePtr source = source_of(Bytes("abcdef"));
  EXPECT_EQ(slice(source, 2, 3, "part")->read(1, 2, "bytes"), "de");
  EXPECT_THROW(source->read(UINT64_MAX, 2, "bytes"), FormatError);
  EXPECT_THROW(slice(source, 2, 5, "part"), FormatError);
}

}  // namespace
}  // namespace gfxstack::util
