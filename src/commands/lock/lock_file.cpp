#include "commands/lock/lock_file.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <map>

#include "base/util/lists.hpp"
#include "base/util/names.hpp"
#include "base/util/output_file.hpp"
#include "base/util/text.hpp"
#include "commands/lock/pinned_versions.hpp"
#include "domain/python/requirement.hpp"

namespace gfxstack::lock {
namespace {

using spec::Lock;
using spec::Pins;

Lock read_lock(const util::Path& file) {
  if (std::error_code ignored; !std::filesystem::exists(file, ignored)) return {};
  return spec::parse_lock(util::read_file(file), file.string());
}

const Pins* pins_in(const Lock& lock, const spec::Spec& spec) {
  const auto found = lock.find(spec.variant);
  return found == lock.end() ? nullptr : &found->second;
}

// Why the lock does not serve, or nothing.
std::string complaint_about(const Lock& lock, const spec::Spec& spec, const Locker& locker) {
  const std::string file = spec::lock_file_of(spec).string();
  const Pins* pins = pins_in(lock, spec);
  if (pins == nullptr) {
    return lock.empty() ? "there is no lock at " + file
                        : file + " has nothing for " +
                              (spec.variant.empty() ? "the spec itself" : "the variant " + spec.variant);
  }
  const std::string reason = locker.staleness(spec, *pins);
  return reason.empty() ? "" : file + " is stale: " + reason;
}

[[noreturn]] void refuse_stale(const std::string& complaint, const LockUse& use) {
  throw util::Error(complaint, use.has_other_gpus ? "give these GPUs an entry in [variants], and run `gfxstack lock`"
                                                  : "run `gfxstack lock`, and commit the result");
}

// Through the reader, so that nothing is written that a later run would refuse, and so that a build that has just
// locked renders what the next one will.
Pinned as_read_back(const Lock& lock, const spec::Spec& spec) {
  std::string text = spec::to_text(lock);
  return {spec::parse_lock(text, "the new lock").at(spec.variant), std::move(text)};
}

// Resolving takes long, and another run may have locked another variant meanwhile. So the file is read again, and only
// the variants in `changed` replace what it has. Those that the spec no longer has are removed.
void save_variants(const Lock& changed, const spec::Spec& spec) {
  const util::Path file = spec::lock_file_of(spec);
  const util::FolderLock held(util::real_path(file).parent_path());
  Lock lock = read_lock(file);
  std::erase_if(lock, [&](const auto& each) { return !each.first.empty() && !util::has(spec.variants, each.first); });
  for (const auto& [variant, pins] : changed) lock[variant] = pins;
  util::write_file_atomically(file, spec::to_text(lock));
}

Pinned unpinned(const spec::Spec& spec, const Locker& locker) {
  const Chosen chosen = choose(spec, locker.data);
  for (const std::string& reason : chosen.reasons) locker.notify(reason);
  for (const std::string& warning : chosen.warnings) locker.notify("warning: " + warning);
  return {{.choice = chosen.choice}};
}

std::map<std::string, std::string> versions_in(const Pins& pins) {
  std::map<std::string, std::string> versions;
  for (const report::PackageRow& row : pinned_versions(pins))
    versions[(row.manager == "component" ? "component " : "") + row.name] = row.version;
  return versions;
}

void describe_changes(const Pins* earlier, const Pins& pins, const std::string& start,
                      std::vector<std::string>& lines) {
  const std::map<std::string, std::string> after = versions_in(pins);
  if (earlier == nullptr) {
    std::string line = start + util::count_of(pins.packages.size() + pins.conda.size(), "package");
    if (!pins.components.empty()) line += " and " + util::count_of(pins.components.size(), "component");
    if (after.contains("torch")) line += ", with torch " + after.at("torch");
    return lines.push_back(line);
  }
  const std::map<std::string, std::string> before = versions_in(*earlier);
  for (const auto& [name, version] : after) {
    if (!before.contains(name)) lines.push_back(fmt::format("{}added {} {}", start, name, version));
    if (before.contains(name) && before.at(name) != version)
      lines.push_back(fmt::format("{}{} {} -> {}", start, name, before.at(name), version));
  }
  for (const auto& [name, version] : before)
    if (!after.contains(name)) lines.push_back(fmt::format("{}removed {} {}", start, name, version));
}

void require_known(const Upgrade& upgrade, const Lock& lock) {
  std::vector<std::string> known;
  for (const auto& [variant, pins] : lock) util::append(known, names_in(pins));
  for (const std::string& name : upgrade.names) {
    if (lock.empty() || util::has(known, util::normal_name(name))) continue;
    const std::vector<std::string> close = util::nearest(name, known);
    throw util::Error("the lock has nothing named '" + name + "'",
                      close.empty() ? "" : "did you mean '" + close[0] + "'?");
  }
}

}  // namespace

Pinned pins_for_render(const spec::Spec& spec, const Locker& locker, const LockUse& use) {
  const Lock lock = read_lock(spec::lock_file_of(spec));
  const std::string complaint = complaint_about(lock, spec, locker);
  if (complaint.empty()) return as_read_back(lock, spec);
  if (use.must_be_fresh) refuse_stale(complaint, use);
  Pinned pinned = unpinned(spec, locker);
  if (has_something_to_pin(spec)) locker.notify(complaint + ", so the result is unpinned; run `gfxstack lock`");
  return pinned;
}

Pinned pins_for_build(const spec::Spec& spec, const Locker& locker, const LockUse& use) {
  const util::Path file = spec::lock_file_of(spec);
  Lock lock = read_lock(file);
  const std::string complaint = complaint_about(lock, spec, locker);
  if (complaint.empty()) return as_read_back(lock, spec);
  if (use.must_be_fresh) refuse_stale(complaint, use);
  if (lock.empty() && !has_something_to_pin(spec)) return unpinned(spec, locker);

  locker.notify(complaint + "; locking");
  try {
    lock[spec.variant] = locker.lock(spec, pins_in(lock, spec), {});
  } catch (const BaseUnavailable& error) {
    // The engine may know a mirror or an alias for it.
    if (spec.python) throw;
    locker.notify(std::string(error.what()) + "; it is left to the engine, unpinned");
    return unpinned(spec, locker);
  }
  Pinned pinned = as_read_back(lock, spec);
  if (use.has_other_gpus) return pinned;
  try {
    save_variants({{spec.variant, pinned.pins}}, spec);
  } catch (const util::Error& error) {
    locker.notify(std::string(error.what()) + "; the lock will be only in the image");
  }
  return pinned;
}

LockChanges update_lock(const std::vector<spec::Spec>& variants, const Locker& locker, const Upgrade& upgrade,
                        Writing writing) {
  const bool only_check = writing == Writing::must_not_be_needed;
  LockChanges changes{.file = spec::lock_file_of(variants.at(0))};
  const Lock before = read_lock(changes.file);
  require_known(upgrade, before);
  Lock lock = before;
  Lock changed;
  std::erase_if(lock,
                [&](const auto& each) { return !each.first.empty() && !util::has(variants[0].variants, each.first); });
  for (const spec::Spec& spec : variants) {
    const std::string complaint = complaint_about(before, spec, locker);
    if (only_check && !complaint.empty()) refuse_stale(complaint, {});
    const Pins* earlier = pins_in(before, spec);
    if (complaint.empty() && !upgrade.any() && earlier->gpus == sorted_targets(spec)) continue;
    if (only_check) continue;
    const std::string start = spec.variant.empty() ? "" : "variant " + spec.variant + ": ";
    Locker speaking = locker;
    speaking.notify = [&](std::string_view line) { locker.notify(start + std::string(line)); };
    try {
      changed[spec.variant] = lock[spec.variant] = speaking.lock(spec, earlier, upgrade);
    } catch (const util::Error& error) {
      throw util::Error(start + error.what(), error.help());
    }
    describe_changes(earlier, lock[spec.variant], start, changes.lines);
  }
  const std::string text = as_read_back(lock, variants[0]).lock_text;
  changes.differs = !only_check && text != spec::to_text(before);
  if (changes.differs && writing == Writing::allowed) save_variants(changed, variants[0]);
  return changes;
}

}  // namespace gfxstack::lock
