#pragma once

#include <initializer_list>
#include <string>
#include <string_view>
#include <vector>

#include "base/util/value.hpp"

namespace gfxstack::spec {

// A place in a TOML document, which may be empty. What is wrong there is an Error with the file, line and key.
class Field {
 public:
  using Words = std::initializer_list<std::string_view>;

  // `text` is what the document was parsed from, for version(). Both must outlive the field.
  Field(const util::Value& document, std::string file, std::string_view text = {})
      : value_(&document), file_(std::move(file)), text_(text) {}

  bool is_set() const { return !value_->is_null(); }
  bool is_table() const { return value_->is_object(); }
  bool is_text() const { return value_->is_string(); }
  // The last part of its dotted key.
  const std::string& key() const { return key_; }
  // "file:line"
  std::string place() const { return file_ + (line_ == 0 ? "" : ":" + std::to_string(line_)); }

  Field operator[](std::string_view key) const;
  std::vector<Field> members() const;
  std::vector<Field> items() const;
  // The items of a list that is written as [[key]].
  std::vector<Field> tables() const;

  void allow_only(Words known) const;
  // Itself, if it is set. `example` is a value to show if not.
  Field required(std::string_view example) const;

  bool flag(bool if_unset = false) const;
  std::int64_t integer() const;
  // Dotted numbers, in quotes or not: 3.10 stays "3.10". Empty if it is not set.
  std::string version(std::string_view example) const;
  // Text with no control character.
  std::string line() const;
  // Text whose only control characters are tabs and line feeds.
  std::string lines() const;
  // Its line(), which `is_valid` must accept.
  std::string line_that(bool (*is_valid)(std::string_view), const std::string& help) const;
  // The same for each item of a list.
  std::vector<std::string> items_that(bool (*is_valid)(std::string_view), const std::string& help) const;
  // The line() of each item.
  std::vector<std::string> item_lines() const;
  // The index of its text in `known`.
  std::size_t choice(Words known) const;

  [[noreturn]] void refuse(const std::string& message, const std::string& help = {}) const;
  // The same, with the message after its dotted key.
  [[noreturn]] void refuse_value(const std::string& complaint, const std::string& help = {}) const;

 private:
  Field child(const util::Value& value, std::string_view key) const;
  std::string number_as_written() const;
  void expect(bool is_right_kind, std::string_view kind, const std::string& help = {}) const;

  const util::Value* value_;
  std::string file_;
  std::string_view text_;
  std::string key_;
  std::string dotted_key_;
  unsigned line_ = 0;  // the table's, if it is not set
};

}  // namespace gfxstack::spec
