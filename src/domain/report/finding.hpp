#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/util/value.hpp"

namespace gfxstack::report {

// From worst to mildest.
enum class Severity { error, warning, note };

std::string_view name_of(Severity severity);
// Throws if there is none.
Severity severity_named(std::string_view name);

// Where in a text. Lines and characters count from 1, and `end_column` is the first beyond it.
struct Place {
  std::size_t line = 1;
  std::size_t column = 1;
  std::size_t end_column = 1;
  std::string before;  // these three are the line, or as much of it as is worth showing
  std::string marked;
  std::string after;
};

inline constexpr std::size_t kLongestStep = 160;  // as shown

struct Finding {
  std::string rule;
  Severity severity = Severity::error;
  std::string message;  // what is wrong, and where
  std::string help;     // what to do; it may have several lines
  std::vector<std::string> paths;
  std::vector<std::string> gpus;
  std::string package;
  // What is missing or wrong, in words that outlive a version change: a library, a symbol, a variable. A baseline and
  // `diff` tell two findings of one rule in one package apart by these.
  std::vector<std::string> subjects;
  std::optional<std::size_t> layer;  // from 1
  std::string step;                  // that made the layer
  std::optional<std::string> ignored_because;
  bool in_baseline = false;
  bool inherited = false;      // an error in the base image's layers, which `build` made a warning
  std::optional<Place> place;  // in the first of `paths`

  bool lacks_subjects = false;  // it was read from a saved report that does not have that key

  // Whether it can fail a run.
  bool counts() const { return !ignored_because && !in_baseline; }
};

struct TextStyle {
  bool colour = false;
  bool verbose = false;

  // `code` is a terminal's number for a colour or weight.
  std::string paint(std::string_view text, std::string_view code) const;
};

util::Value to_value(const Finding& finding);
util::Value to_value(const std::vector<Finding>& findings);

// Those that count before those that do not, and among each the worst first.
void sort_worst_first(std::vector<Finding>& findings);

// "ignored: REASON", "in the baseline" or the like; empty for most findings.
std::string standing_of(const Finding& finding);

// "2 errors, 1 warning, 3 ignored"
std::string tally_of(const std::vector<Finding>& findings);

std::string to_text(const Finding& finding, const TextStyle& style);

// The first few findings to fix, and the tally. If verbose, all findings.
std::string to_text(const std::vector<Finding>& findings, const TextStyle& style);

// Whether any that counts is as bad as `threshold`.
bool fails(const std::vector<Finding>& findings, Severity threshold = Severity::error);

}  // namespace gfxstack::report
