#include "base/util/value.hpp"

#include <algorithm>
#include <array>

#include "base/util/error.hpp"

namespace gfxstack::util {

Value::Value() = default;
Value::Value(const Value& other) = default;
Value::Value(Value&& other) noexcept = default;
Value& Value::operator=(const Value& other) = default;
Value& Value::operator=(Value&& other) noexcept = default;
Value::~Value() = default;

Value::Value(bool flag) : data_(flag) {}
Value::Value(std::int64_t number) : data_(number) {}
Value::Value(double number) : data_(number) {}
Value::Value(std::string text) : data_(std::move(text)) {}
Value::Value(Array items) : data_(std::move(items)) {}
Value::Value(Object members) : data_(std::move(members)) {}
Value::Value(const std::vector<std::string>& texts) : data_(Array(texts.begin(), texts.end())) {}

std::string_view Value::kind() const {
  constexpr std::array<std::string_view, 7> kKinds{"nothing", "true or false", "a whole number", "a number",
                                                   "text",    "a list",        "a table"};
  return kKinds.at(data_.index());
}

template <class T>
const T& Value::as(std::string_view expected) const {
  static const T kNothing{};
  if (is_null()) return kNothing;
  if (const T* held = std::get_if<T>(&data_)) return *held;
  throw FormatError("expected " + std::string(expected) + ", found " + std::string(kind()));
}

bool Value::flag() const { return as<bool>("true or false"); }
std::int64_t Value::integer() const { return as<std::int64_t>("a whole number"); }
double Value::real() const { return is_integer() ? static_cast<double>(integer()) : as<double>("a number"); }
const std::string& Value::string() const { return as<std::string>("text"); }
const Value::Array& Value::array() const { return as<Array>("a list"); }
const Value::Object& Value::object() const { return as<Object>("a table"); }

std::vector<std::string> Value::strings() const {
  std::vector<std::string> texts;
  for (const Value& item : array()) texts.push_back(item.string());
  return texts;
}

const Value& Value::operator[](std::string_view key) const {
  static const Value kNull;
  for (const auto& [name, value] : object())
    if (name == key) return value;
  return kNull;
}

Value& Value::add(std::string key, Value value) {
  if (is_null()) data_ = Object();
  return std::get<Object>(data_).emplace_back(std::move(key), std::move(value)).second;
}

Value& Value::push(Value value) {
  if (is_null()) data_ = Array();
  return std::get<Array>(data_).emplace_back(std::move(value));
}

Value Value::with(const std::string& key, Value value) const {
  Object members = object();
  const auto found = std::ranges::find(members, key, &Member::first);
  if (found == members.end()) {
    members.emplace_back(key, std::move(value));
  } else {
    found->second = std::move(value);
  }
  return members;
}

}  // namespace gfxstack::util
