#include "commands/selftest/host_list.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <set>

#include "base/util/error.hpp"
#include "base/util/lists.hpp"
#include "base/util/text.hpp"

namespace gfxstack::selftest {
namespace {

using Names = std::vector<std::string>;

constexpr std::size_t kMostNames = 1'000'000;
constexpr std::size_t kLongestName = 255;
constexpr std::size_t kMostDigits = 18;
constexpr std::string_view kDigits = "0123456789";
constexpr std::string_view kSeparators = ", \t\r\n";

[[noreturn]] void refuse(const std::string& reason) {
  throw util::Error(reason, "write names and ranges as Slurm does: nid[001-100,105],login1");
}

void require_few(std::uint64_t count) {
  if (count > kMostNames) refuse(fmt::format("the list has more than {} names", kMostNames));
}

std::string padded(std::uint64_t number, std::size_t width) { return fmt::format("{:0{}}", number, width); }

// What stands between brackets.
Names numbers_in(std::string_view ranges) {
  Names numbers;
  for (const std::string_view range : util::split(ranges, ",")) {
    const std::size_t dash = range.find('-');
    const std::string_view low = range.substr(0, dash);
    const std::string_view high = dash == std::string_view::npos ? low : range.substr(dash + 1);
    const auto first = util::parse_unsigned(low);
    const auto last = util::parse_unsigned(high);
    if (!first || !last || *first > *last || std::max(low.size(), high.size()) > kMostDigits)
      refuse("'" + util::one_line(range, kLongestName) + "' is not a range");
    require_few(numbers.size() + (*last - *first) + 1);
    for (std::uint64_t number = *first; number <= *last; ++number) numbers.push_back(padded(number, low.size()));
  }
  if (numbers.empty()) refuse("the list has empty brackets");
  return numbers;
}

Names each_followed_by(const Names& starts, const Names& ends) {
  require_few(starts.size() * ends.size());
  if (starts.back().size() + ends.back().size() > kLongestName) refuse("the list has a name that is too long");
  Names names;
  for (const std::string& start : starts)
    for (const std::string& end : ends) names.push_back(start + end);
  return names;
}

// Consumes one item.
Names take_item(std::string_view& rest) {
  static const std::string kEndsOfText = std::string(kSeparators) + "[]";
  Names names{""};
  while (!rest.empty() && kSeparators.find(rest[0]) == std::string_view::npos) {
    const bool is_range = rest[0] == '[';
    const std::size_t end = is_range ? rest.find(']') : std::min(rest.find_first_of(kEndsOfText), rest.size());
    if (end == 0 || end == std::string_view::npos) refuse("the list has an unmatched bracket");
    names = each_followed_by(names, is_range ? numbers_in(rest.substr(1, end - 1)) : Names{std::string(rest, 0, end)});
    rest.remove_prefix(is_range ? end + 1 : end);
  }
  return names;
}

// By width first, so that 9 comes before 10 and apart from 09.
using Numbers = std::set<std::pair<std::size_t, std::uint64_t>>;

std::string ranges_of(const Numbers& numbers) {
  Names ranges;
  for (auto next = numbers.begin(); next != numbers.end();) {
    const auto [width, first] = *next++;
    std::uint64_t last = first;
    for (; next != numbers.end() && *next == std::pair(padded(last + 1, width).size(), last + 1); ++next) ++last;
    ranges.push_back(padded(first, width) + (last == first ? "" : "-" + padded(last, width)));
  }
  return numbers.size() == 1 ? ranges[0] : "[" + util::join(ranges, ",") + "]";
}

}  // namespace

std::vector<std::string> expand_host_list(std::string_view list) {
  Names names;
  for (std::size_t start = 0; (start = list.find_first_not_of(kSeparators)) != std::string_view::npos;) {
    list.remove_prefix(start);
    util::append(names, take_item(list));
    require_few(names.size());
  }
  if (names.empty()) refuse("the list is empty");
  return names;
}

std::string to_host_list(const std::vector<std::string>& names) {
  // By what precedes the number, and whether there is one.
  std::map<std::pair<std::string, bool>, Numbers> groups;
  for (const std::string& name : names) {
    const std::size_t start = name.find_last_not_of(kDigits) + 1;
    const std::size_t width = name.size() - start;
    if (width == 0 || width > kMostDigits) {
      groups[{name, false}];
    } else {
      groups[{name.substr(0, start), true}].emplace(width, *util::parse_unsigned(name.substr(start)));
    }
  }
  Names items;
  for (const auto& [key, numbers] : groups) items.push_back(key.first + (key.second ? ranges_of(numbers) : ""));
  return util::join(items, ",");
}

}  // namespace gfxstack::selftest
