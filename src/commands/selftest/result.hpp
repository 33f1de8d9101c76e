#pragma once

// One run of the payload on one node. docs/selftest.md has the keys of its line.

#include <compare>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <unordered_set>
#include <vector>

#include "base/util/value.hpp"

namespace gfxstack::selftest {

// How every line starts.
inline constexpr std::string_view kLineStart = R"({"schema":1,"kind":"selftest",)";

// Bytes per second. Above it a figure is nonsense, and would not fit a whole number.
inline constexpr double kFastestRate = 1e18;

// What two runs must share for their speeds to be comparable.
struct Setup {
  std::string model;  // the GPUs' names and processors, each once
  std::int64_t gpus = 0;
  std::int64_t size = 0;
  std::int64_t rounds = 0;
  std::string peers;

  auto operator<=>(const Setup&) const = default;
  std::string text() const;
};

struct Failure {
  std::string kind;
  std::string test;
  std::string message;
};

struct Rate {
  std::string_view copy;  // in the CopyNames that read the line
  std::optional<double> bytes_per_second;
};

struct Result {
  std::string node;
  Setup setup;
  std::vector<Failure> failures;
  std::vector<Rate> rates;
};

// Thousands of nodes repeat the same hundreds of names.
using CopyNames = std::unordered_set<std::string>;

// `text` is one JSON object, or begins with kLineStart and may go on after the line. Returns nothing if it is cut,
// altered or not of this shape.
std::optional<Result> parse_result(std::string_view text, CopyNames& names);

// If the text starts with a member of that name whose value is a string, returns the string as it is spelt.
std::optional<std::string_view> string_member_at(std::string_view text, std::string_view key);

// The node that such text names, however damaged the rest is; or empty.
std::string node_named_in(std::string_view text);

// The line of a run that ended before it could print its own.
std::string line_of_crash(const std::string& node, const std::string& message);

}  // namespace gfxstack::selftest
