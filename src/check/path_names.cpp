#include "check/path_names.hpp"

#include <algorithm>
#include <array>

#include "inventory/packages.hpp"
#include "util/text.hpp"

namespace gfxstack::check {
namespace {

using inventory::Node;
constexpr std::size_t kNowhere = std::string_view::npos;

constexpr std::array<std::string_view, 14> kTestWords{"test",   "tests",     "testdata",   "testing",  "testsuite",
                                                      "sample", "samples",   "example",    "examples", "demos",
                                                      "bench",  "benchmark", "benchmarks", "clients"};

bool is_test_word(std::string_view word) { return std::ranges::count(kTestWords, word) > 0; }

bool has_test_word(std::string_view name) { return std::ranges::any_of(util::split(name, "-_."), is_test_word); }

struct Mention {
  std::size_t start = kNowhere;
  std::size_t end = 0;
  std::string target;
};

// The last one that starts before `limit`.
Mention last_mention(std::string_view text, std::size_t limit = kNowhere) {
  constexpr std::string_view kPrefix = "gfx";
  while (limit > 0) {
    const std::size_t start = limit = text.rfind(kPrefix, limit - 1);
    if (start == kNowhere) break;
    if (text.find_first_of("0123456789", start) != start + kPrefix.size()) continue;
    std::size_t end = std::min(text.find_first_not_of("0123456789abcdefxX", start + kPrefix.size()), text.size());
    const std::size_t generic = text.find_first_not_of("-0123456789", end);
    if (generic != kNowhere && text.substr(generic).starts_with("generic"))
      end = generic + std::string_view("generic").size();
    Mention mention{start, end, std::string(text.substr(start, end - start))};
    for (const std::string_view feature : {"sramecc+", "sramecc-", "xnack+", "xnack-"}) {
      if (mention.end == text.size() || !text.substr(mention.end + 1).starts_with(feature)) continue;
      mention.target.append(":").append(feature);
      mention.end += 1 + feature.size();
    }
    return mention;
  }
  return {};
}

}  // namespace

bool is_test_or_sample(const Node& file) {
  const inventory::Package* owner = file.owner();
  if (owner != nullptr &&
      (has_test_word(owner->id.name) || (!file.name.starts_with("lib") && has_test_word(file.name))))
    return true;
  // What no package owns is the image's own work, and a folder's name is no reason to doubt that it matters.
  const std::string path = file.path();
  const bool packaged = owner != nullptr || path.starts_with("/opt/rocm") || path.starts_with("/usr/share/") ||
                        path.starts_with("/usr/libexec/") || util::contains(path, "-packages/");
  if (!packaged)
    return std::ranges::any_of(util::split(util::parent_path(path), "/"),
                               [](auto name) { return name == "tests" || name == "testdata"; });
  return std::ranges::any_of(util::split(util::parent_path(path), "/"), has_test_word);
}

bool is_build_tree(const Node& folder) {
  const auto starts = [&](std::string_view prefix) {
    const auto next = folder.children.lower_bound(prefix);
    return next != folder.children.end() && next->first.starts_with(prefix);
  };
  // The root is what the user asked about, even if they built in it.
  return folder.parent != nullptr &&
         (folder.child("CMakeCache.txt") != nullptr || folder.child("CMakeFiles") != nullptr ||
          folder.child("meson-private") != nullptr || (folder.name == "build" && (starts("temp.") || starts("lib."))));
}

bool is_in_build_tree(const Node& file) {
  for (const Node* folder = file.parent; folder != nullptr; folder = folder->parent)
    if (is_build_tree(*folder)) return true;
  return false;
}

std::string target_in_path(std::string_view path) { return last_mention(path).target; }

std::vector<std::string> targets_in_path(std::string_view path) {
  std::vector<std::string> targets;
  for (Mention each = last_mention(path); each.start != kNowhere; each = last_mention(path, each.start))
    targets.push_back(each.target);
  return targets;
}

std::string sibling_key(std::string_view path, bool loose) {
  Mention mention = last_mention(path);
  if (mention.start == kNowhere) return "";
  if (loose) path = path.substr(0, path.rfind('/', mention.start) + 1);
  std::string key(path);
  for (mention = last_mention(key); mention.start != kNowhere; mention = last_mention(key, mention.start))
    key.replace(mention.start, mention.end - mention.start, "*");
  // Kernel files lie in one folder, or in one folder per GPU below it.
  if (loose && key.ends_with("/*/")) key.resize(key.size() - 2);
  return key;
}

}  // namespace gfxstack::check
