#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "util/value.hpp"

namespace gfxstack::report {

// From worst to mildest.
enum class Severity { error, warning, note };

std::string_view name_of(Severity severity);

struct Finding {
  std::string rule;
  Severity severity = Severity::error;
  std::string message;  // what is wrong, and where
  std::string help;     // what to do; it may have several lines
  std::vector<std::string> paths;
  std::vector<std::string> gpus;
  std::string package;
  std::optional<std::size_t> layer;  // from 1
  std::string step;                  // that made the layer
};

struct TextStyle {
  bool colour = false;
  bool verbose = false;

  // `code` is a terminal's number for a colour or weight.
  std::string paint(std::string_view text, std::string_view code) const;
};

util::Value to_value(const Finding& finding);

// The findings in their order, and a line that counts them. Notes are shown only if verbose.
std::string to_text(const std::vector<Finding>& findings, const TextStyle& style);

// Whether any is as bad as `threshold`.
bool fails(const std::vector<Finding>& findings, Severity threshold = Severity::error);

}  // namespace gfxstack::report
