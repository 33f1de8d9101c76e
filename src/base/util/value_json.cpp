// JSON and MessagePack, through nlohmann's event interface: no second tree is built, and nesting is capped.

#include <nlohmann/json.hpp>

#include <deque>

#include "base/util/error.hpp"
#include "base/util/text.hpp"
#include "base/util/value.hpp"

namespace gfxstack::util {
namespace {

using Json = nlohmann::json;

class Builder final : public nlohmann::json_sax<Json> {
 public:
  // With a visitor, it keeps only the text members of open objects, and shows it each object as that ends.
  explicit Builder(const std::function<void(const Value&)>* visit = nullptr) : visit_(visit) {}

  Value take() { return std::move(root_); }

  bool null() override { return place({}) != nullptr; }
  bool boolean(bool flag) override { return place(flag) != nullptr; }
  bool number_integer(number_integer_t number) override { return place(number) != nullptr; }
  bool number_unsigned(number_unsigned_t number) override { return place(number) != nullptr; }
  bool number_float(number_float_t number, const string_t& /*text*/) override { return place(number) != nullptr; }
  bool string(string_t& text) override { return place(std::move(text)) != nullptr; }
  bool binary(binary_t& bytes) override { return place(std::string(bytes.begin(), bytes.end())) != nullptr; }
  bool start_object(std::size_t /*size*/) override { return open(Value::Object()); }
  bool start_array(std::size_t /*size*/) override { return open(Value::Array()); }
  bool end_object() override { return close(); }
  bool end_array() override { return close(); }

  bool key(string_t& name) override {
    key_ = std::move(name);
    return true;
  }

  bool parse_error(std::size_t position, const std::string& /*token*/, const Json::exception& /*error*/) override {
    throw FormatError("syntax error at byte " + std::to_string(position));
  }

 private:
  Value* place(Value value) {
    if (open_.empty()) return &(root_ = std::move(value));
    Value& parent = *open_.back();
    if (visit_ != nullptr && (parent.is_array() || !value.is_string())) return &parent;
    return parent.is_array() ? &parent.push(std::move(value)) : &parent.add(std::exchange(key_, {}), std::move(value));
  }

  bool open(Value container) {
    if (open_.size() == kMaxNesting)
      throw FormatError("nested deeper than the limit of " + std::to_string(kMaxNesting) + " levels");
    open_.push_back(visit_ != nullptr ? &unplaced_.emplace_back(std::move(container)) : place(std::move(container)));
    return true;
  }

  bool close() {
    if (visit_ != nullptr) {
      if (unplaced_.back().is_object()) (*visit_)(unplaced_.back());
      unplaced_.pop_back();
    }
    open_.pop_back();
    return true;
  }

  const std::function<void(const Value&)>* visit_;
  std::deque<Value> unplaced_;  // the open containers, if there is a visitor
  Value root_;
  std::vector<Value*> open_;
  std::string key_;
};

Value parse(std::string_view input, Json::input_format_t format, Builder builder = Builder()) {
  // MessagePack knows its own end, and is often followed by padding.
  Json::sax_parse(input.begin(), input.end(), &builder, format, format == Json::input_format_t::json);
  return builder.take();
}

std::string quoted(const std::string& text) { return Json(valid_utf8(text)).dump(-1, ' ', true); }

// `margin` is empty for one line, else a newline and the indentation.
void write(const Value& value, const std::string& margin, std::string& out) {
  if (!value.is_array() && !value.is_object()) {
    if (value.is_string()) out += quoted(value.string());
    if (value.is_integer()) out += std::to_string(value.integer());
    if (value.is_real()) out += Json(value.real()).dump();
    if (value.is_bool()) out += value.flag() ? "true" : "false";
    if (value.is_null()) out += "null";
    return;
  }
  const std::string inner = margin.empty() ? "" : margin + "  ";
  std::string_view comma;
  const auto write_item = [&](const std::string& label, const Value& item) {
    out.append(std::exchange(comma, ",")).append(inner).append(label);
    write(item, inner, out);
  };
  out += value.is_array() ? '[' : '{';
  if (value.is_array()) {
    for (const Value& item : value.array()) write_item("", item);
  } else {
    for (const auto& [name, item] : value.object()) write_item(quoted(name) + (margin.empty() ? ":" : ": "), item);
  }
  if (!comma.empty()) out += margin;
  out += value.is_array() ? ']' : '}';
}

}  // namespace

Value parse_json(std::string_view text) { return parse(text, Json::input_format_t::json); }
Value parse_msgpack(std::string_view bytes) { return parse(bytes, Json::input_format_t::msgpack); }

void for_each_msgpack_object(std::string_view bytes, const std::function<void(const Value&)>& visit) {
  parse(bytes, Json::input_format_t::msgpack, Builder(&visit));
}

std::string to_json(const Value& value, bool indented) {
  std::string out;
  write(value, indented ? "\n" : "", out);
  return out;
}

}  // namespace gfxstack::util
