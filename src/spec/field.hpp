#pragma once

#include <initializer_list>
#include <string>
#include <string_view>
#include <vector>

#include "util/value.hpp"

namespace gfxstack::spec {

// A place in a TOML document, which may be empty. What is wrong there is an Error with the file, line and key.
class Field {
 public:
  using Words = std::initializer_list<std::string_view>;

  Field(const util::Value& document, std::string file) : value_(&document), file_(std::move(file)) {}

  bool is_set() const { return !value_->is_null(); }
  // The last part of its dotted key.
  const std::string& key() const { return key_; }
  // "file:line"
  std::string place() const { return file_ + (line_ == 0 ? "" : ":" + std::to_string(line_)); }

  Field operator[](std::string_view key) const;
  std::vector<Field> members() const;
  std::vector<Field> items() const;
  // The items of a list that is written as [[key]].
  std::vector<Field> tables() const;

  // `planned` keys belong to the format, but this version cannot act on them.
  void allow_only(Words known, Words planned = {}) const;
  // Itself, if it is set. `example` is a value to show if not.
  Field required(std::string_view example) const;

  std::int64_t integer() const;
  // Text with no control character.
  std::string line() const;
  // Text whose only control characters are tabs and line feeds.
  std::string lines() const;
  // The index of its text in `known`.
  std::size_t choice(Words known, Words planned = {}) const;

  [[noreturn]] void refuse(const std::string& message, const std::string& help = {}) const;
  // The same, with the message after its dotted key.
  [[noreturn]] void refuse_value(const std::string& complaint, const std::string& help = {}) const;

 private:
  Field child(const util::Value& value, std::string_view key) const;
  void expect(bool is_right_kind, std::string_view kind, const std::string& help = {}) const;

  const util::Value* value_;
  std::string file_;
  std::string key_;
  std::string dotted_key_;
  unsigned line_ = 0;  // the table's, if it is not set
};

}  // namespace gfxstack::spec
