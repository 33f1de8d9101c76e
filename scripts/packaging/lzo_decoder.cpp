// The packages' replacement for liblzo2, which is under the GPL. squashfuse calls only this function of it, to read a
// SquashFS file that was made with `-comp lzo`. The format is described in Linux's Documentation/staging/lzo.rst.

#include <cstddef>
#include <cstdint>
#include <span>

namespace {

class Decoder {
 public:
  Decoder(std::span<const std::uint8_t> input, std::span<std::uint8_t> output) : input_(input), output_(output) {}

  // Returns whether the input was one whole stream, and fitted the output.
  bool run() {
    constexpr std::size_t kFarthestNear = 16384;
    // How many literals the last instruction copied; above 3, the exact number does not matter.
    std::size_t literals = 0;
    if (!input_.empty() && input_[0] > 17) {
      literals = next() - 17;
      copy_literals(literals);
    }
    while (is_sound_) {
      const std::size_t code = next();
      if (code < 16 && literals == 0) {
        copy_literals(3 + length_in(code, 15));
        literals = 4;
        continue;
      }
      std::size_t length = (code >> 5U) + 1;
      std::size_t distance = 0;
      std::size_t tail = code;  // Its low two bits count the literals that follow.
      if (code >= 64) {
        distance = (next() << 3U) + ((code >> 2U) & 7U) + 1;
      } else if (code >= 16) {
        length = 2 + length_in(code, code >= 32 ? 31 : 7);
        tail = next();
        tail |= next() << 8U;
        distance = (tail >> 2U) + (code >= 32 ? 1 : kFarthestNear + ((code & 8U) << 11U));
        if (code < 32 && distance == kFarthestNear) return is_sound_ && read_ == input_.size();
      } else {
        length = literals > 3 ? 3 : 2;
        distance = (next() << 2U) + (code >> 2U) + (literals > 3 ? 2049 : 1);
      }
      copy_match(distance, length);
      literals = tail & 3U;
      copy_literals(literals);
    }
    return false;
  }

  std::size_t written() const { return written_; }

 private:
  std::size_t next() {
    is_sound_ = is_sound_ && read_ < input_.size();
    return is_sound_ ? input_[read_++] : 1;
  }

  // A field of zero goes on in the following bytes, of which each zero adds 255.
  std::size_t length_in(std::size_t code, std::size_t mask) {
    if ((code & mask) != 0) return code & mask;
    std::size_t length = mask;
    std::size_t byte = next();
    for (; byte == 0; byte = next()) length += 255;
    return length + byte;
  }

  void copy_literals(std::size_t count) {
    is_sound_ = is_sound_ && count <= input_.size() - read_ && count <= output_.size() - written_;
    for (; is_sound_ && count > 0; --count) output_[written_++] = input_[read_++];
  }

  void copy_match(std::size_t distance, std::size_t count) {
    is_sound_ = is_sound_ && distance <= written_ && count <= output_.size() - written_;
    for (; is_sound_ && count > 0; --count, ++written_) output_[written_] = output_[written_ - distance];
  }

  std::span<const std::uint8_t> input_;
  std::span<std::uint8_t> output_;
  std::size_t read_ = 0;
  std::size_t written_ = 0;
  bool is_sound_ = true;
};

}  // namespace

// `*output_size` is the room on entry, and the number of bytes written on return. The result is 0, or -1 for damage.
extern "C" int lzo1x_decompress_safe(const std::uint8_t* input, std::size_t input_size, std::uint8_t* output,
                                     std::size_t* output_size, void* /*work*/) {
  Decoder decoder({input, input_size}, {output, *output_size});
  const bool is_whole = decoder.run();
  *output_size = decoder.written();
  return is_whole ? 0 : -1;
}
