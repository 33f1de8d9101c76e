#include <fmt/core.h>

#include "base/util/text.hpp"
#include "commands/check/rule.hpp"

namespace gfxstack::check {
namespace {

using inventory::Node;

struct User {
  std::uint64_t id = 0;
  std::uint64_t group = 0;
  std::string home = "/";  // what engines give a user whom /etc/passwd does not know
};

// Nothing for root, or for a name that cannot be looked up.
std::optional<User> ordinary_user(const Subject& subject) {
  const std::vector<std::string_view> names = util::split(subject.inventory.artifact().config.user, ":");
  if (names.empty()) return std::nullopt;
  const Node* passwords = subject.inventory.tree().find("/etc/passwd");
  const std::vector<std::string_view> known =
      util::split(passwords == nullptr ? "" : passwords->facts().setting(names[0]), ":");
  User user{.id = util::parse_unsigned(known.empty() ? names[0] : known[0]).value_or(0)};
  if (known.size() == 3) user = {user.id, util::parse_unsigned(known[1]).value_or(0), std::string(known[2])};
  if (names.size() > 1) user.group = util::parse_unsigned(names[1]).value_or(user.group);
  if (subject.system.variables.has("HOME")) user.home = subject.system.variables["HOME"];
  return user.id == 0 ? std::nullopt : std::optional(user);
}

// The folder, or else the nearest above it in which it would have to be made.
bool can_write(std::string_view path, const User& user, const inventory::Tree& tree) {
  const Node* folder = nullptr;
  while ((folder = tree.find(path)) == nullptr) path = util::parent_path(path);
  if (folder->record == nullptr) return false;
  const image::Entry& entry = folder->record->entry;
  return (entry.mode & (entry.owner == user.id ? 0200U : entry.group == user.group ? 0020U : 0002U)) != 0;
}

void check_unwritable_cache(const Subject& subject, Findings& findings) {
  const std::optional<User> user = ordinary_user(subject);
  if (!user) return;
  for (const Row& row : subject.code.rows()) {
    if (!row.counts() || row.library == nullptr) continue;
    std::vector<std::string> paths;
    std::vector<std::string> variables;
    for (const auto& [variable, in_home] : row.library->caches) {
      const std::string_view set = subject.system.variables[variable];
      const std::string path =
          set.empty() ? "/" + util::join(util::split(user->home + "/" + in_home, "/"), "/") : std::string(set);
      // Engines and batch systems mount these.
      if (subject.is_provided(path) || path.starts_with("/dev/shm") || can_write(path, *user, subject.inventory.tree()))
        continue;
      paths.push_back(path);
      variables.push_back(variable);
    }
    if (paths.empty()) continue;
    Finding& finding =
        findings.add(Severity::warning,
                     fmt::format("user {} cannot write {}, where {} keeps what it compiles",
                                 subject.inventory.artifact().config.user, util::join_words(paths, "or"), row.name));
    finding.paths = paths;
    finding.help = fmt::format("give the user a home folder, or point {} at local storage that it can write",
                               util::join_words(variables, "and"));
  }
}

}  // namespace

extern const Rule unwritable_cache{
    .id = "unwritable-cache",
    .summary = "the image's user cannot write to the kernel cache folders",
    .why = "MIOpen then fails with an SQLite error, and Triton and aiter with a permission error, at the first kernel.",
    .remedy = "give the user a home folder, or point the caches at local storage that it can write",
    .bad = "user 1000\npip /site triton 3.6.0\n/site/triton/backends/amd/compiler.py",
    .good =
        "user 1000\nenv TRITON_CACHE_DIR=/tmp/triton\n/tmp mode=1777\npip /site triton "
        "3.6.0\n/site/triton/backends/amd/compiler.py",
    .check = check_unwritable_cache,
};

}  // namespace gfxstack::check
