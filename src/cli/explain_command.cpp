#include "base/util/encoding.hpp"
#include "base/util/file.hpp"
#include "base/util/lists.hpp"
#include "base/util/stream.hpp"
#include "base/util/text.hpp"
#include "cli/check_options.hpp"
#include "cli/command.hpp"
#include "cli/option_values.hpp"
#include "cli/output.hpp"
#include "commands/explain/diagnosis.hpp"

namespace gfxstack::cli {
namespace {

using util::Value;

constexpr std::uint64_t kLargestLog = 256'000'000;

std::string read_log(const util::File& file) {
  util::Input input(util::buffered(util::producer_of([&](std::span<char> buffer) { return file.read(buffer); })));
  const std::string log = input.read(kLargestLog + 1);
  if (log.size() > kLargestLog)
    throw util::Error("the log is larger than the limit of " + util::human_bytes(kLargestLog), "pipe it through tail");
  return util::with_plain_encoding(log, "the log");
}

std::string json_with(std::string key, Value value) {
  return util::to_json(Value::Object{{"schema", 1}, {std::move(key), std::move(value)}}) + "\n";
}

std::string rules_json(const report::Manual& entries) {
  Value rules = Value::Array();
  for (const report::ManualEntry& entry : entries) rules.push(report::to_value(entry));
  return json_with("rules", rules);
}

// The rule that the text names, alone or as a finding's heading does.
const report::ManualEntry* entry_named_in(const std::string& text, const report::Manual& manual) {
  for (const report::ManualEntry& entry : manual)
    if (util::trim(text) == entry.id || util::contains(text, "[" + std::string(entry.id) + "]")) return &entry;
  return nullptr;
}

util::Error not_recognised(std::string_view text, const report::Manual& manual) {
  constexpr std::size_t kLongestId = 60;
  const std::string word = util::one_line(text.substr(0, 4 * kLongestId), kLongestId);
  if (util::trim(text).empty()) return util::Error("there is no text to explain");

  const std::string suggestion = report::suggest_rule(manual, word);
  if (suggestion.empty() && util::contains(word, " "))
    return util::Error("the text has no error message that gfxstack knows",
                       "`gfxstack check IMAGE --gpu GPU` looks for the causes");
  return util::Error("'" + word + "' is neither a rule nor a known error message",
                     suggestion.empty() ? "`gfxstack explain` lists the rules" : suggestion);
}

std::string explanation(const Arguments& arguments) {
  const report::Manual manual = whole_manual();
  const report::TextStyle style{.colour = wants_colour()};
  const bool json = arguments.one("--format") == "json";
  const bool markdown = arguments.one("--format") == "markdown";
  if (!arguments.has("WHAT"))
    return json ? rules_json(manual) : markdown ? report::to_markdown(manual) : report::index_text(manual, style);

  std::string text = util::join(arguments.all("WHAT"), " ");
  if (std::error_code ignored;
      text == "-" || (report::find_entry(manual, text) == nullptr && std::filesystem::exists(text, ignored) &&
                      !std::filesystem::is_directory(text, ignored)))
    text = read_log(text == "-" ? util::File::standard_input() : util::File::open(text));
  const auto diagnoses = explain::diagnose(text, catalogue::Symptoms(arguments.data()), gpu::Table(arguments.data()));
  if (!diagnoses.empty()) {
    if (markdown) throw util::Error("--format markdown is only for rules", "use text or json for error text");
    return json ? json_with("symptoms", explain::to_value(diagnoses)) : explain::to_text(diagnoses, style);
  }
  const report::ManualEntry* entry = entry_named_in(text, manual);
  if (entry == nullptr) throw not_recognised(text, manual);
  return json ? rules_json({*entry}) : markdown ? report::to_markdown(*entry) : report::to_text(*entry, style);
}

int run_explain_command(const Arguments& arguments) {
  print_result(explanation(arguments));
  return kExitPassed;
}

}  // namespace

Command explain_command() {
  return {
      .name = "explain",
      .summary = "Explain a rule, or list the possible causes of an error message",
      .options = {{.name = "WHAT",
                   .help = "A rule id, an error message, a log file, or - for standard input (default: list the rules)",
                   .repeats = true},
                  format_option("answer", {"text", "json", "markdown"})},
      .examples =
          "  gfxstack explain missing-gpu-code\n"
          "  gfxstack explain \"HIP error: invalid device function\"\n"
          "  gfxstack explain job.log",
      .run = run_explain_command};
}

}  // namespace gfxstack::cli
