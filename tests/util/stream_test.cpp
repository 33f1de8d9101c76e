#include "base/util/stream.hpp"

#include <gtest/gtest.h>

#include "base/util/source.hpp"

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

class ReadTogether : public testing::Test {
 protected:
  // One buffer serves all chunks, so a reader that had one too long would see the next.
  Input letters{stream_of([this]() -> Bytes {
    if (next_ == broken_at) throw Error("the input");
    if (next_ > 'z') return {};
    chunk_ = next_++;
    return {&chunk_, 1};
  })};
  char broken_at = 0;

 private:
  char next_ = 'a';
  char chunk_ = 0;
};

std::string failure_of(const std::function<void()>& call) {
  try {
    call();
  } catch (const Error& error) {
    return error.what();
  }
  return "";
}

TEST_F(ReadTogether, TheFollowerGetsAllThoughTheLeaderStops) {
  std::string led;
  std::string followed;
  read_together(letters, [&](Input& input) { led = input.read(3); }, [&](Input& input) { followed = input.read(99); });
  EXPECT_EQ(led, "abc");
  EXPECT_EQ(followed, "abcdefghijklmnopqrstuvwxyz");
}

TEST_F(ReadTogether, TheLeaderGetsAllThoughTheFollowerFails) {
  std::string led;
  const auto fail = [](Input& input) { throw Error(input.read(2)); };
  EXPECT_EQ(failure_of([&] { read_together(letters, [&](Input& input) { led = input.read(99); }, fail); }), "ab");
  EXPECT_EQ(led, "abcdefghijklmnopqrstuvwxyz");
}

TEST_F(ReadTogether, AFailureOfTheInputIsNoEndForTheFollower) {
  broken_at = 'd';
  bool saw_an_end = false;
  const auto follow = [&](Input& input) { saw_an_end = input.skip() > 0; };
  EXPECT_EQ(failure_of([&] { read_together(letters, [](Input& /*input*/) {}, follow); }), "the input");
  EXPECT_FALSE(saw_an_end);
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
