#include "inputs/host/kernel_text.hpp"

#include <algorithm>
#include <charconv>
#include <limits>

#include "base/util/text.hpp"

namespace gfxstack::host {
namespace {

constexpr std::uint64_t kAbsurd = std::uint64_t{1} << 60U;

// What follows `key` and `separator` on the first line that starts with both.
std::string_view rest_of_line(std::string_view text, std::string_view key, char separator) {
  for (std::size_t at = text.find(key); at != std::string_view::npos; at = text.find(key, at + 1)) {
    const std::string_view rest = text.substr(at + key.size());
    if ((at == 0 || text[at - 1] == '\n') && rest.starts_with(separator))
      return util::trim(rest.substr(1, rest.find('\n') - 1));
  }
  return {};
}

}  // namespace

std::optional<std::uint64_t> parse_quantity(std::string_view text) {
  const auto value = util::parse_unsigned(text);
  return value && *value < kAbsurd ? value : std::nullopt;
}

std::optional<unsigned> parse_index(std::string_view text) {
  const auto value = util::parse_unsigned(text);
  if (!value || *value > std::numeric_limits<int>::max() || (text.size() > 1 && text[0] == '0')) return std::nullopt;
  return static_cast<unsigned>(*value);
}

std::optional<std::uint64_t> parse_hex(std::string_view text) {
  if (text.starts_with("0x")) text.remove_prefix(2);
  std::uint64_t value = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value, 16);
  if (error != std::errc{} || end != text.data() + text.size()) return std::nullopt;
  return value;
}

std::string to_hex(std::uint64_t value, std::size_t digits) {
  std::string text;
  for (; value != 0 || text.size() < digits; value >>= 4U) text += "0123456789abcdef"[value & 0xFU];
  std::ranges::reverse(text);
  return text;
}

std::string_view Properties::value(std::string_view key) const { return rest_of_line(text_, key, ' '); }

std::optional<std::uint64_t> Properties::id(std::string_view key) const { return util::parse_unsigned(value(key)); }

std::optional<std::uint64_t> Properties::quantity(std::string_view key) const { return parse_quantity(value(key)); }

std::optional<std::uint32_t> Properties::word(std::string_view key) const {
  const auto number = id(key);
  if (!number || *number > std::numeric_limits<std::uint32_t>::max()) return std::nullopt;
  return static_cast<std::uint32_t>(*number);
}

std::optional<std::uint64_t> meminfo_bytes(std::string_view meminfo, std::string_view field) {
  const std::string_view value = rest_of_line(meminfo, field, ':');
  if (!value.ends_with(" kB")) return std::nullopt;
  const auto kibibytes = util::parse_unsigned(value.substr(0, value.size() - 3));
  if (!kibibytes || *kibibytes >= kAbsurd / 1024) return std::nullopt;
  return *kibibytes * 1024;
}

std::set<unsigned> parse_cpu_list(std::string_view text) {
  constexpr unsigned kMostCpus = 1U << 16U;
  if (util::join(util::split(text, ","), ",") != text) return {};
  std::set<unsigned> cpus;
  for (const std::string_view range : util::split(text, ",")) {
    const std::size_t dash = range.find('-');
    const auto first = parse_index(range.substr(0, dash));
    const auto last = dash == std::string_view::npos ? first : parse_index(range.substr(dash + 1));
    if (!first || !last || *last < *first || *last >= kMostCpus) return {};
    for (unsigned cpu = *first; cpu <= *last; ++cpu) cpus.insert(cpu);
  }
  return cpus;
}

std::string processor_name(unsigned major, unsigned minor, unsigned stepping) {
  return "gfx" + std::to_string(major) + to_hex(minor, 1) + to_hex(stepping, 1);
}

std::string libdrm_product(std::string_view ids, unsigned device, unsigned revision) {
  std::string key = to_hex(device, 4) + ",\t" + to_hex(revision, 2);
  for (char& c : key) c = c >= 'a' ? static_cast<char>(c - 'a' + 'A') : c;
  return std::string(rest_of_line(ids, key, ','));
}

std::optional<std::uint64_t> parse_memory_size(std::string_view text) {
  const std::string_view number = text.substr(0, text.find_first_not_of("0123456789."));
  const std::string unit = util::lower(util::trim(text.substr(number.size())));
  std::uint64_t scale = 1;
  if (!unit.empty() && unit != "b") {
    const std::size_t power = std::string_view("kmgt").find(unit[0]);
    const std::string rest = unit.substr(1);
    if (power == std::string_view::npos || !(rest.empty() || rest == "i" || rest == "ib" || rest == "b"))
      return std::nullopt;
    for (std::size_t i = 0; i <= power; ++i) scale *= rest == "b" ? 1000U : 1024U;
  }
  const std::size_t dot = number.find('.');
  const std::string_view decimals = dot == std::string_view::npos ? "0" : number.substr(dot + 1, 6);
  const auto whole = util::parse_unsigned(number.substr(0, dot));
  const auto fraction = util::parse_unsigned(decimals);
  if (!whole || !fraction || dot != number.rfind('.') || *whole >= (std::uint64_t{1} << 60U) / scale)
    return std::nullopt;
  std::uint64_t part = *fraction * scale;
  for (std::size_t i = 0; i < decimals.size(); ++i) part /= 10;
  return *whole * scale + part;
}

}  // namespace gfxstack::host
