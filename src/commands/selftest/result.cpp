#include "commands/selftest/result.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "base/util/error.hpp"
#include "base/util/text.hpp"
#include "domain/gpu/target_text.hpp"

namespace gfxstack::selftest {
namespace {

using util::Value;

constexpr std::string_view kChecksumKey = R"(,"checksum":")";

// As payload/record.hpp computes it: FNV-1a of all that precedes the key.
std::string ending_for(std::string_view start) {
  std::uint32_t sum = 2166136261U;
  for (const char c : start) sum = (sum ^ static_cast<unsigned char>(c)) * 16777619U;
  return fmt::format(R"({}{:08x}"}})", kChecksumKey, sum);
}

// A line that another program wrote need not have a checksum.
std::optional<std::string_view> line_in(std::string_view text) {
  const std::size_t key = text.find(kChecksumKey);
  if (key == std::string_view::npos) {
    const std::size_t end = text.rfind('}');
    return end == std::string_view::npos ? std::nullopt : std::optional(text.substr(0, end + 1));
  }
  const std::string ending = ending_for(text.substr(0, key));
  return text.substr(key).starts_with(ending) ? std::optional(text.substr(0, key + ending.size())) : std::nullopt;
}

Setup setup_of(const Value& line) {
  std::set<std::string> models;
  for (const Value& gpu : line["gpus"].array()) {
    const std::string& target = gpu["target"].string();
    models.insert(fmt::format("{} ({})", gpu["name"].string(), gpu::processor_of(target)));
  }
  return {.model = util::join(models, " and "),
          .gpus = static_cast<std::int64_t>(line["gpus"].array().size()),
          .size = line["size"].integer(),
          .rounds = line["rounds"].integer(),
          .peers = line["peers"].string()};
}

}  // namespace

std::string Setup::text() const {
  return fmt::format("{} x {}, --size {} --rounds {} --peers {}", gpus, model, size, rounds, peers);
}

std::optional<Result> parse_result(std::string_view text, CopyNames& names) try {
  // The checksum is of the payload's own spelling, so it says nothing about a line that a JSON tool has written again.
  const std::optional<std::string_view> whole = text.starts_with(kLineStart) ? line_in(text) : text;
  if (!whole) return std::nullopt;
  const Value line = util::parse_json(*whole);
  if (line["schema"].integer() != 1) return std::nullopt;
  Result result{.node = line["node"].string(), .setup = setup_of(line)};
  for (const Value& each : line["failures"].array())
    result.failures.push_back({each["kind"].string(), each["test"].string(), each["message"].string()});
  result.rates.reserve(line["bytes_per_second"].object().size());
  for (const auto& [copy, rate] : line["bytes_per_second"].object()) {
    if (!rate.is_null() && (rate.real() <= 0 || rate.real() > kFastestRate)) return std::nullopt;
    result.rates.push_back({*names.insert(copy).first, rate.is_null() ? std::nullopt : std::optional(rate.real())});
  }
  // A line that tells of no failure and of no test is not a pass.
  const bool has_tested = result.setup.gpus > 0 && !result.rates.empty();
  if (result.node.empty() || !line["failures"].is_array() || (result.failures.empty() && !has_tested))
    return std::nullopt;
  return result;
} catch (const util::FormatError&) {
  return std::nullopt;
}

std::optional<std::string_view> string_member_at(std::string_view text, std::string_view key) {
  const auto takes = [&](std::string_view word) {
    text.remove_prefix(std::min(text.find_first_not_of(" \t\r\n"), text.size()));
    if (!text.starts_with(word)) return false;
    text.remove_prefix(word.size());
    return true;
  };
  if (!takes("\"") || !takes(key) || !takes("\"") || !takes(":") || !takes("\"")) return std::nullopt;
  const std::size_t end = text.find('"');
  return end == std::string_view::npos ? std::nullopt : std::optional(text.substr(0, end));
}

std::string node_named_in(std::string_view text) {
  const std::size_t key = text.find(R"("node")");
  return key == std::string_view::npos ? "" : std::string(string_member_at(text.substr(key), "node").value_or(""));
}

std::string line_of_crash(const std::string& node, const std::string& message) {
  const Value failure = Value::Object{{"kind", "crash"}, {"test", "run"}, {"message", message}};
  const std::string start = fmt::format(R"({}"node":{},"failures":[{}])", kLineStart, util::to_json(node, false),
                                        util::to_json(failure, false));
  return start + ending_for(start);
}

}  // namespace gfxstack::selftest
