#include "commands/render/ignore_file.hpp"

#include <algorithm>

#include "base/util/encoding.hpp"
#include "base/util/names.hpp"
#include "base/util/text.hpp"

namespace gfxstack::render {
namespace {

// Returns whether the pattern matches the first few of the names, and so the path or a folder above it.
bool matches_start_of(const std::vector<std::string>& pattern, const std::vector<std::string_view>& names) {
  // Element N says whether the parts of the pattern so far match exactly the first N names.
  std::vector<bool> matched(names.size() + 1);
  matched[0] = true;
  for (const std::string& part : pattern) {
    std::vector<bool> next(matched.size());
    for (std::size_t count = 0; count < matched.size(); ++count) {
      if (part != "**") {
        next[count] = count > 0 && matched[count - 1] && util::glob_match(part, names[count - 1]);
      } else {
        // At the end of a pattern, it stands for what is in a folder and not for the folder itself.
        next[count] =
            (matched[count] && &part != &pattern.back()) || (count > 0 && (matched[count - 1] || next[count - 1]));
      }
    }
    matched = std::move(next);
  }
  return std::ranges::count(matched, true) > 0;
}

}  // namespace

IgnoreFile::IgnoreFile(const util::Path& file) : file_(file) {
  const std::string text = util::with_plain_encoding(util::read_file(file), file.string());
  for (const std::string_view line : util::split(text, "\r\n")) {
    std::string_view rest = util::trim(line);
    if (line.starts_with('#') || rest.empty()) continue;
    Pattern pattern{.is_exception = rest.starts_with('!')};
    if (pattern.is_exception) rest = util::trim(rest.substr(1));
    for (const std::string_view name : util::names_in_path(rest)) {
      // Docker reads **.log as **/*.log.
      if (name.starts_with("**") && name != "**") pattern.names.emplace_back("**");
      pattern.names.emplace_back(name);
    }
    if (!pattern.names.empty()) patterns_.push_back(std::move(pattern));
  }
}

bool IgnoreFile::excludes(const util::Path& path) const {
  const std::vector<std::string_view> names = util::names_in_path(path.native());
  const auto last = std::find_if(patterns_.rbegin(), patterns_.rend(),
                                 [&](const Pattern& pattern) { return matches_start_of(pattern.names, names); });
  return last != patterns_.rend() && !last->is_exception;
}

bool IgnoreFile::has_exceptions() const { return std::ranges::any_of(patterns_, &Pattern::is_exception); }

}  // namespace gfxstack::render
