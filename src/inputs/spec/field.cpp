#include "inputs/spec/field.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cstdlib>

#include "base/util/error.hpp"
#include "base/util/lists.hpp"
#include "base/util/text.hpp"

namespace gfxstack::spec {
namespace {

std::string suggestion(std::string_view word, Field::Words known) {
  const std::vector<std::string> candidates(known.begin(), known.end());
  const std::vector<std::string> close = util::nearest(word, candidates);
  return close.empty() ? "expected " + util::join_words(candidates, "or") : "did you mean '" + close[0] + "'?";
}

}  // namespace

Field Field::child(const util::Value& value, std::string_view key) const {
  Field field = *this;
  field.value_ = &value;
  if (value.line() != 0) field.line_ = value.line();
  if (!key.empty()) {
    field.key_ = key;
    field.dotted_key_ += (dotted_key_.empty() ? "" : ".") + field.key_;
  }
  return field;
}

void Field::expect(bool is_right_kind, std::string_view kind, const std::string& help) const {
  if (is_set() && !is_right_kind) refuse_value(fmt::format("must be {}, not {}", kind, value_->kind()), help);
}

Field Field::operator[](std::string_view key) const {
  expect(value_->is_object(), "a table");
  return child((*value_)[key], key);
}

std::vector<Field> Field::members() const {
  expect(value_->is_object(), "a table");
  std::vector<Field> fields;
  for (const auto& [key, value] : value_->object()) {
    fields.push_back(child(value, key));
    if (key.empty()) fields.back().refuse("a key is empty");
  }
  return fields;
}

std::vector<Field> Field::items() const {
  expect(value_->is_array(), "a list", "write " + key_ + " = [\"...\"]");
  std::vector<Field> fields;
  for (const util::Value& item : value_->array()) fields.push_back(child(item, ""));
  return fields;
}

std::vector<Field> Field::tables() const {
  expect(value_->is_array(), "a list of tables", "start each with [[" + dotted_key_ + "]]");
  return items();
}

void Field::allow_only(Words known) const {
  for (const Field& member : members()) {
    if (!util::has(known, member.key_))
      member.refuse(fmt::format("unknown key '{}'", member.dotted_key_), suggestion(member.key_, known));
  }
}

Field Field::required(std::string_view example) const {
  if (!is_set()) refuse_value("is missing", fmt::format("add, for example, {} = {}", key_, example));
  return *this;
}

std::int64_t Field::integer() const {
  expect(value_->is_integer(), "a whole number");
  return value_->integer();
}

bool Field::flag(bool if_unset) const {
  expect(value_->is_bool(), "true or false", "write it without quotes");
  return is_set() ? value_->flag() : if_unset;
}

// As numbers, 3.1 and 3.10 are the same. The one that follows the key on its line is meant.
std::string Field::number_as_written() const {
  std::string_view rest = text_;
  for (unsigned line = 1; line < line_ && util::contains(rest, "\n"); ++line) rest.remove_prefix(rest.find('\n') + 1);
  const std::vector<std::string_view> words = util::split(rest.substr(0, rest.find_first_of("#\n")), " \t={},\"'");
  for (std::size_t i = 1; i < words.size(); ++i) {
    const std::string word(words[i]);
    if (words[i - 1].ends_with(key_) && std::strtod(word.c_str(), nullptr) == value_->real()) return word;
  }
  refuse_value("must be text", "put it in quotes");
}

std::string Field::version(std::string_view example) const {
  if (!is_set()) return "";
  std::string text = value_->is_integer() ? std::to_string(integer())
                     : value_->is_real()  ? number_as_written()
                                          : std::string(util::trim(line()));
  const std::vector<std::string_view> parts = util::split(text, ".");
  const auto is_number = [](std::string_view part) { return part.size() < 6 && util::parse_unsigned(part); };
  if (parts.size() < 2 || util::join(parts, ".") != text || !std::ranges::all_of(parts, is_number))
    refuse_value("cannot be '" + text + "'", fmt::format("write a version such as \"{}\"", example));
  return text;
}

std::string Field::lines() const {
  expect(value_->is_string(), "text", "put it in quotes");
  std::string text = util::replace_all(value_->string(), "\r\n", "\n");
  const auto is_control = [](unsigned char c) { return (c < ' ' && c != '\n' && c != '\t') || c == 0x7f; };
  if (std::ranges::any_of(text, is_control)) refuse_value("holds a control character");
  return text;
}

std::string Field::line() const {
  std::string text = lines();
  if (text.find_first_of("\n\t") != std::string::npos) refuse_value("holds a line break or a tab");
  return text;
}

std::string Field::line_that(bool (*is_valid)(std::string_view), const std::string& help) const {
  std::string text = line();
  if (!is_valid(text)) refuse_value("cannot be '" + text + "'", help);
  return text;
}

std::vector<std::string> Field::items_that(bool (*is_valid)(std::string_view), const std::string& help) const {
  std::vector<std::string> texts;
  for (const Field& item : items()) texts.push_back(item.line_that(is_valid, help));
  return texts;
}

std::vector<std::string> Field::item_lines() const {
  return items_that([](std::string_view) { return true; }, "");
}

std::size_t Field::choice(Words known) const {
  const std::string word = line();
  if (!util::has(known, word)) refuse_value(fmt::format("cannot be '{}'", word), suggestion(word, known));
  return static_cast<std::size_t>(std::ranges::find(known, word) - known.begin());
}

void Field::refuse(const std::string& message, const std::string& help) const {
  throw util::Error(place() + ": " + message, help);
}

void Field::refuse_value(const std::string& complaint, const std::string& help) const {
  refuse(dotted_key_ + " " + complaint, help);
}

}  // namespace gfxstack::spec
