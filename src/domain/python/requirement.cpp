#include "domain/python/requirement.hpp"

#include <algorithm>

#include "base/util/names.hpp"
#include "base/util/text.hpp"
#include "base/util/version.hpp"

namespace gfxstack::python {
namespace {

using util::Version;

// Without blanks, quotes and brackets: sys_platform==linux.
std::string bare(std::string_view text) {
  std::string result = util::lower(text);
  std::erase_if(result, [](char c) { return util::contains(" \t'\"()", {&c, 1}); });
  return result;
}

bool starts_alike(const Version& a, const Version& b, std::size_t parts) {
  for (std::size_t i = 0; i < parts; ++i)
    if (a.part(i) != b.part(i)) return false;
  return true;
}

bool meets(std::string_view version, std::string_view clause) {
  const std::string_view comparison = clause.substr(0, clause.find_first_not_of("<>=!~"));
  const std::string_view wanted = clause.substr(comparison.size());
  const Version have(version);
  const Version want(wanted);
  const std::string_view numbers = wanted.substr(0, wanted.find_first_not_of("0123456789."));
  const auto dots = static_cast<std::size_t>(std::ranges::count(numbers, '.'));
  const bool equal = wanted.ends_with(".*")
                         ? starts_alike(have, want, dots)
                         : have == want && (local_version(wanted).empty() ||
                                            local_version(wanted) == util::lower(local_version(version)));
  if (comparison == "==" || comparison == "===") return equal;
  if (comparison == "!=") return !equal;
  if (comparison == "~=") return have >= want && starts_alike(have, want, dots);
  if (comparison == ">=") return have >= want;
  if (comparison == "<=") return have <= want;
  return comparison == ">" ? have > want : comparison != "<" || have < want;
}

bool holds_on_linux(std::string_view condition, std::string_view python) {
  const std::string text = bare(condition);
  constexpr std::string_view kPython = "python_version";
  if (text.starts_with(kPython)) return !python.empty() && meets(python, std::string_view(text).substr(kPython.size()));
  const bool differs = util::contains(text, "!=");
  const std::vector<std::string_view> sides = util::split(text, "!=");
  if (sides.size() != 2 || !(differs || util::contains(text, "=="))) return false;
  if (sides[0] == "sys_platform" || sides[0] == "platform_system") return (sides[1] == "linux") != differs;
  return sides[0] == "platform_machine" && (sides[1] == "x86_64") != differs;
}

}  // namespace

std::string_view local_version(std::string_view version) {
  const std::size_t plus = version.find('+');
  return plus == std::string_view::npos ? "" : version.substr(plus + 1);
}

Requirement Requirement::parse(std::string_view text) {
  const std::string_view body = util::trim(text.substr(0, text.find(';')));
  const std::string_view name = body.substr(0, body.find_first_of(" [(<>=!~@"));
  std::string_view rest = body.substr(name.size());
  const std::string_view extras = util::contains(rest, "]") ? rest.substr(0, rest.find(']') + 1) : "";
  rest.remove_prefix(extras.size());
  return {.name = util::normal_name(name),
          .specifier = util::contains(rest, "@") ? "" : bare(rest),
          .marker = util::contains(text, ";") ? std::string(util::trim(text.substr(text.find(';') + 1))) : "",
          .extras = std::string(util::trim(extras))};
}

std::string Requirement::extra() const {
  const std::size_t at = marker.find("extra");
  if (at == std::string::npos) return "";
  const std::vector<std::string_view> pieces = util::split(std::string_view(marker).substr(at), "'\"");
  return pieces.size() < 2 ? "" : util::normal_name(pieces[1]);
}

bool Requirement::surely_applies(std::string_view python) const {
  if (marker.empty()) return true;
  if (!extra().empty()) return false;
  // Brackets are disregarded, which is right for the markers that torch's family writes.
  const std::string flat = util::replace_all(util::replace_all(marker, " or ", "|"), " and ", "&");
  return std::ranges::any_of(util::split(flat, "|"), [&](std::string_view all) {
    return std::ranges::all_of(util::split(all, "&"),
                               [&](std::string_view one) { return holds_on_linux(one, python); });
  });
}

bool Requirement::allows(std::string_view version) const {
  return std::ranges::all_of(util::split(specifier, ","),
                             [&](std::string_view clause) { return meets(version, clause); });
}

Requirement Requirement::without_local() const {
  std::vector<std::string_view> clauses = util::split(specifier, ",");
  for (std::string_view& clause : clauses) clause = clause.substr(0, clause.find('+'));
  return {name, util::join(clauses, ","), marker, extras};
}

}  // namespace gfxstack::python
