#include "commands/doctor/yaml_reader.hpp"

#include <yaml.h>

#include <optional>
#include <string>

#include "base/util/error.hpp"

namespace gfxstack::doctor {
namespace {

class YamlReader {
 public:
  explicit YamlReader(std::string_view text) {
    yaml_parser_initialize(&parser_);
    yaml_parser_set_input_string(&parser_, reinterpret_cast<const unsigned char*>(text.data()), text.size());
  }
  ~YamlReader() { yaml_parser_delete(&parser_); }
  YamlReader(const YamlReader&) = delete;
  YamlReader& operator=(const YamlReader&) = delete;

  // Returns nothing at the end of the list, mapping or stream that is being read.
  std::optional<util::Value> next(std::size_t depth) {
    yaml_event_t event;
    if (depth > util::kMaxNesting || yaml_parser_parse(&parser_, &event) == 0)
      throw util::FormatError("it is not YAML");
    const yaml_event_type_t type = event.type;
    const std::string text =
        type == YAML_SCALAR_EVENT
            ? std::string(reinterpret_cast<const char*>(event.data.scalar.value), event.data.scalar.length)
            : "";
    yaml_event_delete(&event);
    if (type == YAML_ALIAS_EVENT) throw util::FormatError("it has an alias");
    if (type == YAML_SCALAR_EVENT) return text.empty() || text == "null" ? util::Value() : util::Value(text);
    if (type == YAML_STREAM_START_EVENT || type == YAML_DOCUMENT_START_EVENT) return next(depth);
    if (type != YAML_SEQUENCE_START_EVENT && type != YAML_MAPPING_START_EVENT) return std::nullopt;
    util::Value value =
        type == YAML_SEQUENCE_START_EVENT ? util::Value(util::Value::Array()) : util::Value(util::Value::Object());
    while (std::optional<util::Value> item = next(depth + 1)) {
      if (value.is_array()) value.push(*item);
      if (value.is_object()) value.add(item->string(), next(depth + 1).value_or(util::Value()));
    }
    return value;
  }

 private:
  yaml_parser_t parser_{};
};

}  // namespace

util::Value parse_yaml(std::string_view text) {
  return text.empty() ? util::Value() : YamlReader(text).next(0).value_or(util::Value());
}

}  // namespace gfxstack::doctor
