#include "inputs/model_files/settings.hpp"

#include <fmt/core.h>

#include "base/util/error.hpp"
#include "base/util/text.hpp"

namespace gfxstack::model_files {

using util::FormatError;
using util::Value;

const Value& Settings::operator[](Names names) const {
  static const Value kNull;
  for (const Value* table : tables_)
    for (const std::string_view name : names)
      for (const auto& [key, value] : table->object())
        if (key.starts_with(prefix_) && std::string_view(key).substr(prefix_.size()) == name) return value;
  return kNull;
}

bool Settings::flag(std::string_view name) const {
  const Value& value = (*this)[{name}];
  if (!value.is_null() && !value.is_bool())
    throw FormatError(fmt::format("{}{} must be true or false, not {}", prefix_, name, value.kind()));
  return value.flag();
}

Count Settings::number(Names names, Count most, Count otherwise) const {
  const Value& value = (*this)[names];
  if (value.is_null()) return otherwise;
  if (!value.is_integer() || static_cast<Count>(value.integer()) > most)
    throw FormatError(fmt::format("{}{} must be a whole number up to {}, not {}", prefix_, *names.begin(), most,
                                  util::one_line(util::to_json(value, false), 40)));
  return value.integer() == 0 ? otherwise : static_cast<Count>(value.integer());
}

Count Settings::required(Names names, Count most) const {
  if (const Count value = number(names, most); value > 0) return value;
  throw FormatError(fmt::format("{}{} is missing or zero", prefix_, *names.begin()));
}

util::Error not_understood(const std::string& type) {
  return util::Error("the architecture '" + util::one_line(type, 80) + "' is not understood, so there is no estimate",
                     "docs/fitting.md lists the decoder-only language models that are, and says how to add one");
}

void alternate_windows(Shape& shape, Count full_every) {
  for (std::size_t i = 0; i < shape.layers.size(); ++i) shape.layers[i].slides = (i + 1) % full_every != 0;
}

}  // namespace gfxstack::model_files
