#include "inputs/spec/toml_text.hpp"

#include <fmt/core.h>

#include "base/util/text.hpp"
#include "inputs/spec/names.hpp"

namespace gfxstack::spec {
namespace {

using util::Value;

bool says_nothing(const Value& value) {
  return value.is_null() || (value.is_bool() && !value.flag()) || (value.is_string() && value.string().empty()) ||
         (value.is_array() && value.array().empty());
}

std::vector<std::string> assignments(const Value::Object& members) {
  std::vector<std::string> lines;
  for (const auto& [key, value] : members)
    if (!says_nothing(value)) lines.push_back(toml_key(key) + " = " + toml_value(value));
  return lines;
}

std::string toml_string(std::string_view text) {
  std::string result = "\"";
  for (const char c : text) {
    if (c == '"' || c == '\\') result += '\\';
    result += (c >= 0 && c < ' ') || c == '\x7f' ? fmt::format("\\u{:04x}", static_cast<int>(c)) : std::string(1, c);
  }
  return result + '"';
}

}  // namespace

std::string toml_key(std::string_view key) {
  return is_project_name(key) && !util::contains(key, ".") ? std::string(key) : toml_string(key);
}

std::string toml_value(const Value& value) {
  if (value.is_string()) return toml_string(value.string());
  if (value.is_object()) return "{ " + util::join(assignments(value.object()), ", ") + " }";
  if (!value.is_array()) return util::to_json(value, false);
  std::vector<std::string> items;
  for (const Value& item : value.array()) items.push_back(toml_value(item));
  return "[" + util::join(items, ", ") + "]";
}

std::string toml_table(std::string_view header, const Value::Object& members) {
  const std::vector<std::string> lines = assignments(members);
  return lines.empty() ? "" : fmt::format("\n[{}]\n{}\n", header, util::join(lines, "\n"));
}

}  // namespace gfxstack::spec
