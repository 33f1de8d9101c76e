#define TOML_ENABLE_FORMATTERS 0
#include <toml++/toml.h>

#include <algorithm>
#include <sstream>

#include "util/error.hpp"
#include "util/value.hpp"

namespace gfxstack::util {
namespace {

Value convert(const toml::node& node, std::size_t depth);

Value convert_table(const toml::table& table, std::size_t depth) {
  // toml++ sorts keys; the order in which they were written can carry meaning.
  std::vector<std::pair<const toml::key*, const toml::node*>> members;
  for (const auto& [key, node] : table) members.emplace_back(&key, &node);
  std::ranges::sort(members,
                    [](const auto& a, const auto& b) { return a.first->source().begin < b.first->source().begin; });
  Value object = Value::Object();
  for (const auto& [key, node] : members)
    object.add(std::string(key->str()), convert(*node, depth + 1)).set_line(key->source().begin.line);
  return object;
}

Value convert(const toml::node& node, std::size_t depth) {
  if (depth > kMaxNesting) throw toml::parse_error("nested too deeply", node.source());
  if (const auto* table = node.as_table()) return convert_table(*table, depth);
  if (const auto* items = node.as_array()) {
    Value array = Value::Array();
    for (const toml::node& item : *items) array.push(convert(item, depth + 1)).set_line(item.source().begin.line);
    return array;
  }
  if (const auto* text = node.as_string()) return text->get();
  if (const auto* number = node.as_integer()) return number->get();
  if (const auto* number = node.as_floating_point()) return number->get();
  if (const auto* flag = node.as_boolean()) return flag->get();
  std::ostringstream moment;
  if (const auto* date = node.as_date()) moment << date->get();
  if (const auto* time = node.as_time()) moment << time->get();
  if (const auto* both = node.as_date_time()) moment << both->get();
  return moment.str();
}

}  // namespace

Value parse_toml(std::string_view text, std::string_view name) {
  try {
    return convert(toml::parse(text), 0);
  } catch (const toml::parse_error& error) {
    throw FormatError(std::string(name) + ":" + std::to_string(error.source().begin.line) + ": " +
                      std::string(error.description()));
  }
}

}  // namespace gfxstack::util
