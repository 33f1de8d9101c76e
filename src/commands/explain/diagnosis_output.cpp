#include "commands/explain/diagnosis.hpp"

#include <fmt/core.h>

#include <map>

#include "base/util/text.hpp"
#include "domain/report/table.hpp"

namespace gfxstack::explain {
namespace {

using catalogue::Cause;
using report::wrapped;
using util::printable;
using util::Value;

constexpr std::string_view kMargin = "     ";

std::string details_of(const Cause& cause) {
  const std::string sign = cause.sign.empty() ? "it reports " + util::join_words(cause.rules, "or") : cause.sign;
  return fmt::format("{}$ {}\n", kMargin, printable(cause.command)) + wrapped("sign: " + sign, kMargin) +
         wrapped("help: " + cause.remedy, kMargin);
}

}  // namespace

std::string to_text(const std::vector<Diagnosis>& diagnoses, const report::TextStyle& style) {
  std::string text;
  std::map<std::string, std::size_t> numbers;  // a cause of several symptoms is told once
  std::size_t last_line = 0;
  for (const Diagnosis& diagnosis : diagnoses) {
    const bool starts_line = std::exchange(last_line, diagnosis.line) != diagnosis.line;
    if (starts_line)
      text += fmt::format(
          "{}{}\nPossible causes:\n", text.empty() ? "" : "\n",
          style.paint(fmt::format("line {}: {}", diagnosis.line, printable(diagnosis.excerpt)), report::kBold));
    for (const Cause& cause : diagnosis.causes) {
      const auto [number, is_new] = numbers.emplace(cause.id, numbers.size() + 1);
      if (is_new || starts_line)
        text += fmt::format("{:3}. {}{}", number->second, printable(cause.summary),
                            is_new ? "\n" + details_of(cause) : " (see above)\n");
    }
  }
  return text;
}

Value to_value(const std::vector<Diagnosis>& diagnoses) {
  Value symptoms = Value::Array();
  for (const Diagnosis& diagnosis : diagnoses) {
    Value& causes = symptoms.push(Value::Object{{"line", diagnosis.line}, {"text", diagnosis.excerpt}})
                        .add("causes", Value::Array());
    for (const Cause& cause : diagnosis.causes)
      causes.push(Value::Object{{"id", cause.id},
                                {"summary", cause.summary},
                                {"command", cause.command},
                                {"sign", util::or_null(cause.sign)},
                                {"rules", cause.rules},
                                {"remedy", cause.remedy}});
  }
  return symptoms;
}

}  // namespace gfxstack::explain
