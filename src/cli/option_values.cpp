#include "cli/option_values.hpp"

#include <fmt/core.h>

#include "base/util/error.hpp"
#include "base/util/text.hpp"
#include "inputs/host/kernel_text.hpp"

namespace gfxstack::cli {

Option format_option(const std::string& what, std::vector<std::string> formats) {
  return {.name = "--format",
          .value_name = "FORMAT",
          .help = "The " + what + "'s format (default: text)",
          .choices = std::move(formats)};
}

std::optional<std::uint64_t> number_of(const Arguments& arguments, const std::string& option, std::uint64_t least,
                                       std::uint64_t most) {
  const auto text = arguments.one(option);
  if (!text) return std::nullopt;
  const std::optional<std::uint64_t> number = util::parse_unsigned(*text);
  if (!number || *number < least || *number > most)
    throw util::Error(fmt::format("{} takes a whole number from {} to {}, not '{}'", option, least, most, *text));
  return number;
}

std::optional<std::uint64_t> size_of(const Arguments& arguments, const std::string& option, std::uint64_t least) {
  const auto text = arguments.one(option);
  if (!text) return std::nullopt;
  const std::optional<std::uint64_t> bytes = host::parse_memory_size(*text);
  if (!bytes || *bytes < least)
    throw util::Error(fmt::format("{} takes a size such as 20G or 500MB, not '{}'", option, *text));
  return bytes;
}

}  // namespace gfxstack::cli
