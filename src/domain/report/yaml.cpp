#include "domain/report/yaml.hpp"

#include <fmt/core.h>

#include <array>

#include "base/util/lists.hpp"
#include "base/util/text.hpp"

namespace gfxstack::report {
namespace {

using util::Value;

bool is_plain(const std::string& text) {
  constexpr auto kReserved =
      std::to_array<std::string_view>({"y", "n", "yes", "no", "on", "off", "true", "false", "null"});
  return util::glob_match("[A-Za-z/]*", text) && !util::glob_match("*[!A-Za-z0-9_./=-]*", text) &&
         !util::has(kReserved, util::lower(text));
}

// Not as JSON does it, whose surrogate pairs YAML refuses.
std::string scalar(const std::string& raw) {
  if (is_plain(raw)) return raw;
  const std::string text = util::valid_utf8(raw);
  std::string quoted = "\"";
  for (std::size_t i = 0; i < text.size();) {
    const util::CodePoint next = util::decode_utf8(std::string_view(text).substr(i));
    const unsigned code = next.value;
    i += next.length;
    if (code == '"' || code == '\\') quoted += '\\';
    quoted += code >= ' ' && code <= '~' ? std::string(1, static_cast<char>(code))
              : code <= 0xFFFF           ? fmt::format("\\u{:04x}", code)
                                         : fmt::format("\\U{:08x}", code);
  }
  return quoted + '"';
}

bool is_block(const Value& value) {
  return (value.is_array() && !value.array().empty()) || (value.is_object() && !value.object().empty());
}

std::string inline_text(const Value& value) {
  return value.is_string() ? scalar(value.string()) : std::string(util::trim(util::to_json(value, false)));
}

std::string block_text(const Value& value, const std::string& margin) {
  const std::string inner = margin + "  ";
  std::string text;
  if (value.is_array()) {
    for (const Value& item : value.array())
      text +=
          margin + "- " + (is_block(item) ? block_text(item, inner).substr(inner.size()) : inline_text(item) + "\n");
  } else {
    for (const auto& [key, member] : value.object())
      text += margin + scalar(key) +
              (is_block(member) ? ":\n" + block_text(member, inner) : ": " + inline_text(member) + "\n");
  }
  return text;
}

}  // namespace

std::string to_yaml(const Value& document) {
  return is_block(document) ? block_text(document, "") : inline_text(document) + "\n";
}

}  // namespace gfxstack::report
