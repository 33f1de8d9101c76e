#include "inputs/model_files/safetensors.hpp"

#include <fmt/core.h>

#include "base/util/text.hpp"
#include "base/util/value.hpp"

namespace gfxstack::model_files {
namespace {

using util::FormatError;
using util::Value;

constexpr std::uint64_t kLengthBytes = 8;
constexpr std::uint64_t kLongestSafetensorsHeader = 100'000'000;  // as in the format's own reader

std::uint64_t whole_number(const Value& value, const std::string& tensor) {
  if (!value.is_integer() || value.integer() < 0)
    throw FormatError("the tensor " + tensor + " has a size that is no whole number");
  return static_cast<std::uint64_t>(value.integer());
}

// The first number in BF16 or F8_E4M3.
std::uint64_t bits_of(std::string_view type, const std::string& tensor) {
  if (type == "BOOL") return 8;
  const std::vector<std::string_view> numbers = util::split(type, "BCFIU_");
  const std::uint64_t bits = numbers.empty() ? 0 : util::parse_unsigned(numbers[0]).value_or(0);
  if (bits == 0 || bits > 64) throw FormatError("the tensor " + tensor + " is of no known type");
  return bits;
}

Tensor tensor_from(const std::string& name, const Value& entry, std::uint64_t data_bytes) {
  Tensor tensor{.name = name};
  for (const Value& length : entry["shape"].array()) tensor.add_dimension(whole_number(length, name));
  tensor.bytes = tensor.values * bits_of(entry["dtype"].string(), name) / 8;
  const Value::Array& offsets = entry["data_offsets"].array();
  if (offsets.size() != 2 || whole_number(offsets[0], name) + tensor.bytes != whole_number(offsets[1], name))
    throw FormatError("the place of the tensor " + name + " does not match its shape");
  if (whole_number(offsets[1], name) > data_bytes)
    throw FormatError("it is cut short: the tensor " + name + " lies beyond its end");
  return tensor;
}

}  // namespace

std::vector<Tensor> read_safetensors(const util::Source& file) {
  const std::string start = file.head(kLengthBytes);
  const std::uint64_t length = util::Cursor(start, "the header").u64();
  if (length > kLongestSafetensorsHeader)
    throw FormatError(fmt::format("it is not a safetensors file: its header would have {} bytes", length));
  const Value header = util::parse_json(file.read(kLengthBytes, length, "the header"));
  std::vector<Tensor> tensors;
  for (const auto& [name, entry] : header.object())
    if (name != "__metadata__") tensors.push_back(tensor_from(name, entry, file.size() - kLengthBytes - length));
  return tensors;
}

}  // namespace gfxstack::model_files
