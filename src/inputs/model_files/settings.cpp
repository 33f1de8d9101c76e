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

Count Settings::checked(const Value& value, std::string_view name, Count most) const {
  if (!value.is_integer() || static_cast<Count>(value.integer()) > most)
    throw FormatError(fmt::format("{}{} must be a whole number up to {}, not {}", prefix_, name, most,
                                  util::one_line(util::to_json(value, false), 40)));
  return static_cast<Count>(value.integer());
}

Count Settings::number(Names names, Count most, Count otherwise) const {
  const Value& value = (*this)[names];
  const Count found = value.is_null() ? 0 : checked(value, *names.begin(), most);
  return found == 0 ? otherwise : found;
}

Count Settings::required(Names names, Count most) const {
  if (const Count value = number(names, most); value > 0) return value;
  throw FormatError(fmt::format("{}{} is missing or zero", prefix_, *names.begin()));
}

Count Settings::number_of_layer(std::string_view name, std::size_t layer, Count most, Count otherwise) const {
  const Value& value = (*this)[{name}];
  if (!value.is_array()) return value.is_null() ? otherwise : checked(value, name, most);
  if (layer >= value.array().size())
    throw FormatError(fmt::format("{}{} does not have one item for each layer", prefix_, name));
  return checked(value.array()[layer], name, most);
}

Settings Settings::under(const Value& table) const {
  Settings settings = *this;
  settings.tables_.insert(settings.tables_.begin(), &table);
  return settings;
}

const Value& value_at(const Value& table, std::string_view path) {
  const Value* value = &table;
  for (const std::string_view key : util::split(path, ".")) value = &(*value)[key];
  return *value;
}

std::vector<std::string> words_in(const Value& list) {
  std::vector<std::string> words;
  if (list.is_string()) {
    for (const char letter : list.string()) words.emplace_back(1, letter);
    return words;
  }
  for (const Value& item : list.array()) words.push_back(item.is_string() ? item.string() : util::to_json(item, false));
  return words;
}

NotUnderstood::NotUnderstood(const std::string& type)
    : util::Error("the architecture '" + util::one_line(type, 80) + "' is not understood") {}

}  // namespace gfxstack::model_files
