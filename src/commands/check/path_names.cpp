#include "commands/check/path_names.hpp"

#include <algorithm>
#include <array>

#include "base/util/names.hpp"
#include "base/util/text.hpp"
#include "inputs/inventory/packages.hpp"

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

bool is_test_or_sample(const Node& file, const Node* top) {
  const inventory::Package* owner = file.owner();
  const std::string path = file.path();
  // These folders hold what a package does not offer for general use, so there even its own name tells.
  const bool is_set_aside = path.starts_with("/usr/share/") || path.starts_with("/usr/libexec/");
  // What no package owns is the image's own work, and few names are a reason to doubt that it matters.
  const bool is_packaged =
      owner != nullptr || is_set_aside || path.starts_with("/opt/rocm") || util::contains(path, "-packages/");
  if (top == nullptr && owner != nullptr && owner->is_python()) top = owner->site();
  for (const Node* node = &file; node->parent != nullptr && node != top; node = node->parent) {
    const bool is_top_level = node->parent == top || node->parent->name.ends_with("-packages");
    const bool is_own_name = is_top_level || (owner != nullptr && !is_set_aside &&
                                              util::normal_name(node->name) == util::normal_name(owner->id.name));
    if (node->name == "tests" || node->name == "testdata") return true;
    const bool name_tells = node == &file ? owner != nullptr && !file.name.starts_with("lib") : is_packaged;
    if (name_tells && !is_own_name && has_test_word(node->name)) return true;
    if (is_top_level) break;
  }
  return false;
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

bool is_in_build_tree(const Node& file, const Node* top) {
  for (const Node* folder = file.parent; folder != nullptr && folder != top; folder = folder->parent)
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
