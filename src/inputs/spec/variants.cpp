#include "inputs/spec/variants.hpp"

#include <algorithm>

#include "base/util/lists.hpp"
#include "inputs/spec/names.hpp"

namespace gfxstack::spec {
namespace {

using util::Value;

// Of each group a table has one key, so a variant that sets one takes the others away.
bool is_displaced(const std::string& key, const Value& over) {
  static const std::vector<std::vector<std::string>> kRivals{{"debian", "image"}, {"path", "git", "url"}};
  return std::ranges::any_of(kRivals, [&](const std::vector<std::string>& group) {
    return util::has(group, key) &&
           std::ranges::any_of(group, [&](const std::string& rival) { return over[rival].is_string(); });
  });
}

Value merged(const Value& under, const Value& over) {
  if (!under.is_object() || !over.is_object()) return over;
  Value result = Value::Object();
  result.set_line(under.line());
  for (const auto& [key, value] : under.object()) {
    if (!over[key].is_null()) {
      result.add(key, merged(value, over[key]));
    } else if (!value.is_string() || !is_displaced(key, over)) {
      result.add(key, value);
    }
  }
  for (const auto& [key, value] : over.object())
    if (under[key].is_null()) result.add(key, value);
  return result;
}

}  // namespace

std::vector<std::string> variant_names(const Field& root) {
  std::vector<std::string> names;
  for (const Field& variant : root["variants"].members()) {
    if (!is_plain_name(variant.key()))
      variant.refuse("a variant cannot be named '" + variant.key() + "'", "use lower-case letters, digits and . _ -");
    for (const char* key : {"schema", "variants"})
      if (variant[key].is_set()) variant[key].refuse_value("cannot be set by a variant");
    names.push_back(variant.key());
  }
  return names;
}

Value with_variant(const Value& document, const std::string& name) {
  return merged(document, document["variants"][name]);
}

}  // namespace gfxstack::spec
