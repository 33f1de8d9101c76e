#pragma once

#include <concepts>
#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <variant>
#include <vector>

namespace gfxstack::util {

// A document of JSON, MessagePack or TOML. It keeps those libraries' headers out of every other file.
class Value {
 public:
  using Array = std::vector<Value>;
  using Member = std::pair<std::string, Value>;
  using Object = std::vector<Member>;  // in the order written

  Value();
  Value(const Value& other);
  Value(Value&& other) noexcept;
  Value& operator=(const Value& other);
  Value& operator=(Value&& other) noexcept;
  ~Value();

  Value(bool flag);
  Value(std::int64_t number);
  Value(double number);
  Value(std::string text);
  Value(Array items);
  Value(Object members);
  Value(const char* text) : Value(std::string(text)) {}
  Value(std::string_view text) : Value(std::string(text)) {}
  Value(const std::vector<std::string>& texts);
  template <std::integral T>
  Value(T number) : Value(static_cast<std::int64_t>(number)) {}
  template <class T>
  Value(const std::optional<T>& maybe) : Value(maybe ? Value(*maybe) : Value()) {}

  bool is_null() const { return data_.index() == 0; }
  bool is_bool() const { return std::holds_alternative<bool>(data_); }
  bool is_integer() const { return std::holds_alternative<std::int64_t>(data_); }
  bool is_real() const { return std::holds_alternative<double>(data_); }
  bool is_string() const { return std::holds_alternative<std::string>(data_); }
  bool is_array() const { return std::holds_alternative<Array>(data_); }
  bool is_object() const { return std::holds_alternative<Object>(data_); }
  // "text", "a list", ...: for messages.
  std::string_view kind() const;

  // Null reads as false, zero or empty, so that optional keys need no test. Another kind is a FormatError.
  bool flag() const;
  std::int64_t integer() const;
  double real() const;
  const std::string& string() const;
  const Array& array() const;
  const Object& object() const;
  std::vector<std::string> strings() const;
  // Null if there is no such member.
  const Value& operator[](std::string_view key) const;

  // Returns a copy of this object in which the member has that value. A new member comes last.
  Value with(const std::string& key, Value value) const;
  // Both return the value added.
  Value& add(std::string key, Value value);
  Value& push(Value value);

  // Where a TOML value stands, from 1; otherwise 0.
  unsigned line() const { return line_; }
  void set_line(unsigned line) { line_ = line; }

 private:
  template <class T>
  const T& as(std::string_view expected) const;

  std::variant<std::monostate, bool, std::int64_t, double, std::string, Array, Object> data_;
  unsigned line_ = 0;
};

// Null for empty text, which stands for "not known".
inline Value or_null(const std::string& text) { return text.empty() ? Value() : Value(text); }

// The parsers throw FormatError, also for nesting deeper than this.
inline constexpr std::size_t kMaxNesting = 100;

Value parse_json(std::string_view text);
Value parse_msgpack(std::string_view bytes);
// Shows `visit` each object of a document, with only those members that are text. It keeps no more than the objects
// that are still open, whereas parse_msgpack() takes up to fifty times the document's size.
void for_each_msgpack_object(std::string_view bytes, const std::function<void(const Value&)>& visit);
// Errors start with "name:line: ". Dates become text.
Value parse_toml(std::string_view text, std::string_view name);

// ASCII only, so that no name can drive a terminal; bytes that are not UTF-8 are spelt \xNN.
std::string to_json(const Value& value, bool indented = true);

}  // namespace gfxstack::util
