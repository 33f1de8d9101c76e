#include "inputs/spec/names.hpp"

#include <algorithm>

#include "base/codec/digest.hpp"
#include "base/util/text.hpp"

namespace gfxstack::spec {
namespace {

constexpr std::size_t kLongestTag = 128;
constexpr std::size_t kLongestName = 200;

bool is_digit(char c) { return c >= '0' && c <= '9'; }
bool is_alphanumeric(char c) { return is_digit(c) || (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z'); }

bool has_only_alphanumerics_and(std::string_view others, std::string_view text) {
  return !text.empty() && std::ranges::all_of(text, [&](char c) {
    return is_alphanumeric(c) || others.find(c) != std::string_view::npos;
  });
}

}  // namespace

bool is_plain_name(std::string_view text) {
  if (!has_only_alphanumerics_and("._-", text) || text != util::lower(text) || text.size() > kLongestName) return false;
  const auto is_bad_joint = [](char a, char b) {
    return !is_alphanumeric(a) && !is_alphanumeric(b) && (a != '-' || b != '-');
  };
  return is_alphanumeric(text.front()) && is_alphanumeric(text.back()) &&
         std::ranges::adjacent_find(text, is_bad_joint) == text.end();
}

bool is_image_name(std::string_view text) {
  if (const std::size_t colon = text.rfind(':'); colon != std::string_view::npos) {
    if (const std::string_view tag = text.substr(colon + 1); !util::contains(tag, "/")) {
      if (!has_only_alphanumerics_and("._-", tag) || tag[0] == '.' || tag[0] == '-' || tag.size() > kLongestTag)
        return false;
      text = text.substr(0, colon);
    }
  }
  std::vector<std::string_view> parts = util::split(text, "/");
  if (parts.empty() || util::join(parts, "/") != text) return false;
  if (const std::size_t colon = parts[0].find(':'); colon != std::string_view::npos && parts.size() > 1) {
    if (!util::parse_unsigned(parts[0].substr(colon + 1))) return false;
    parts[0] = parts[0].substr(0, colon);
  }
  return std::ranges::all_of(parts, is_plain_name);
}

bool is_image_reference(std::string_view text) {
  const std::size_t at = text.find('@');
  return is_image_name(text.substr(0, at)) && (at == std::string_view::npos || codec::is_digest(text.substr(at + 1)));
}

bool is_package(std::string_view text) {
  return has_only_alphanumerics_and("+-.:=~/_", text) && is_alphanumeric(text.front());
}

bool is_project_name(std::string_view text) {
  return has_only_alphanumerics_and("._-", text) && text.front() != '-' && text.front() != '.';
}

bool is_project_pattern(std::string_view text) { return is_project_name(util::replace_all(text, "*", "x")); }

bool is_python_version(std::string_view text) { return has_only_alphanumerics_and(".+!_", text) && is_digit(text[0]); }

bool is_sha256(std::string_view text) { return codec::is_digest("sha256:" + std::string(text)); }

bool is_commit(std::string_view text) {
  return (text.size() == 40 || text.size() == 64) && text.find_first_not_of("0123456789abcdef") == std::string::npos;
}

bool is_git_ref(std::string_view text) { return has_only_alphanumerics_and("/._+-", text) && text[0] != '-'; }

bool is_plain_path(std::string_view text) { return has_only_alphanumerics_and("/._+-", text) && text[0] != '-'; }

}  // namespace gfxstack::spec
