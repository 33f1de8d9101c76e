#include "inputs/model_files/gguf.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <bit>

#include "inputs/model_files/number_type.hpp"

namespace gfxstack::model_files {
namespace {

using util::FormatError;
using util::Value;

constexpr std::uint64_t kLongestHeader = 256 * util::kMiB;
constexpr std::uint64_t kMostSettings = 10'000;
constexpr std::uint64_t kLongestKept = 1024;
constexpr std::uint32_t kMostDimensions = 4;

constexpr std::uint32_t kFloat = 6;
constexpr std::uint32_t kText = 8;
constexpr std::uint32_t kList = 9;
constexpr std::uint32_t kDouble = 12;
constexpr std::array<std::uint64_t, 13> kWidths{1, 1, 2, 2, 4, 4, 4, 1, 0, 0, 8, 8, 8};

class Reader {
 public:
  explicit Reader(const util::SourcePtr& file) : input_(util::stream_of(file)), size_(file->size()) {}

  std::uint64_t position() const { return input_.position(); }

  std::string bytes(std::uint64_t count) {
    require(count, 1);
    return input_.read(count);
  }

  std::uint64_t number(std::uint64_t width) {
    require(width, 1);
    std::uint64_t value = 0;
    const util::Bytes digits = input_.peek(width);
    for (std::size_t i = 0; i < digits.size(); ++i)
      value |= std::uint64_t{static_cast<unsigned char>(digits[i])} << (8 * i);
    input_.consume(digits.size());
    return value;
  }

  std::string name() {
    const std::uint64_t length = number(8);
    if (length > kLongestKept) throw FormatError(fmt::format("its header has a name of {} bytes", length));
    return bytes(length);
  }

  Value setting() {
    const std::uint64_t type = number(4);
    return type == kList ? list() : single(type);
  }

 private:
  void require(std::uint64_t count, std::uint64_t width) const {
    if (count > (size_ - position()) / width) throw FormatError("its header is cut short, or has an absurd length");
    if (count > (kLongestHeader - position()) / width) throw FormatError("its header is beyond the limit of 256 MiB");
  }

  void skip(std::uint64_t count, std::uint64_t width) {
    require(count, width);
    input_.skip(count * width);
  }

  static std::uint64_t width_of(std::uint64_t type) {
    if (type >= kWidths.size() || type == kList) throw FormatError("its header has a setting of no known type");
    return kWidths.at(type);
  }

  Value single(std::uint64_t type) {
    if (type != kText) {
      const std::uint64_t value = number(width_of(type));
      return type == kFloat || type == kDouble ? Value() : Value(value);
    }
    const std::uint64_t length = number(8);
    if (length <= kLongestKept) return bytes(length);
    skip(length, 1);
    return {};
  }

  Value list() {
    const std::uint64_t type = number(4);
    const std::uint64_t count = number(8);
    if (type == kText) {
      require(count, 8);
      for (std::uint64_t i = 0; i < count; ++i) skip(number(8), 1);
      return {};
    }
    if (count > kLongestKept) {
      skip(count, width_of(type));
      return {};
    }
    Value items = Value::Array();
    for (std::uint64_t i = 0; i < count; ++i) items.push(single(type));
    return items;
  }

  util::Input input_;
  std::uint64_t size_;
};

Tensor read_tensor(Reader& reader) {
  Tensor tensor{.name = reader.name()};
  const std::uint64_t dimensions = reader.number(4);
  if (dimensions > kMostDimensions) throw FormatError("the tensor " + tensor.name + " has an absurd shape");
  for (std::uint64_t i = 0; i < dimensions; ++i) tensor.add_dimension(reader.number(8));
  const auto id = static_cast<std::uint32_t>(reader.number(4));
  const NumberType* type = number_type_of(id);
  if (type == nullptr)
    throw FormatError(fmt::format("the tensor {} is of type {}, which is not known", tensor.name, id));
  tensor.type = type->name;
  tensor.bytes = tensor.values / type->block_values * type->block_bytes;
  return tensor;
}

std::uint64_t alignment_of(const Value& settings) {
  const Value& given = settings["general.alignment"];
  const std::uint64_t alignment = given.is_null() ? 32 : static_cast<std::uint64_t>(given.integer());
  if (!std::has_single_bit(alignment) || alignment > kLongestHeader) throw FormatError("its alignment is absurd");
  return alignment;
}

}  // namespace

Gguf read_gguf(const util::SourcePtr& file) {
  Reader reader(file);
  if (reader.bytes(kGgufMagic.size()) != kGgufMagic) throw FormatError("it is not a GGUF file");
  if (const std::uint64_t version = reader.number(4); version != 2 && version != 3)
    throw FormatError(
        fmt::format("it is of GGUF version {}; little-endian files of versions 2 and 3 are read", version));
  const std::uint64_t tensors = reader.number(8);
  const std::uint64_t settings = reader.number(8);
  if (tensors > kMostTensors || settings > kMostSettings)
    throw FormatError(fmt::format("its header claims {} tensors and {} settings, which is absurd", tensors, settings));

  Gguf gguf;
  for (std::uint64_t i = 0; i < settings; ++i) {
    std::string name = reader.name();
    gguf.settings.add(std::move(name), reader.setting());
  }
  std::uint64_t data_bytes = 0;
  for (std::uint64_t i = 0; i < tensors; ++i) {
    gguf.tensors.push_back(read_tensor(reader));
    data_bytes = std::max(data_bytes, std::min(reader.number(8), file->size()) + gguf.tensors.back().bytes);
  }
  const std::uint64_t alignment = alignment_of(gguf.settings);
  if (tensors > 0 && !util::fits((reader.position() + alignment - 1) / alignment * alignment, data_bytes, file->size()))
    throw FormatError("it is cut short: its tensors lie beyond its end");
  return gguf;
}

}  // namespace gfxstack::model_files
