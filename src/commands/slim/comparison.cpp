#include "commands/slim/comparison.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <set>
#include <tuple>

#include "base/util/text.hpp"

namespace gfxstack::slim {
namespace {

using inventory::Node;
using Harm = std::vector<std::string>;

constexpr std::size_t kMostTold = 20;

bool has_same_code(const binary::GpuCode& before, const binary::GpuCode& after, const Wanted& wanted) {
  return std::ranges::equal(before.bundles, after.bundles, [&](const binary::Bundle& old, const binary::Bundle& thin) {
    const std::vector<bool> kept = wanted.choose(targets_in(old));
    for (std::size_t i = 0; i < kept.size(); ++i) {
      const auto is_same = [&](const binary::CodeObject& entry) {
        return entry.target == old.entries[i].target &&
               (old.container == binary::Container::compressed || entry.bytes == old.entries[i].bytes);
      };
      if (kept[i] && std::ranges::none_of(thin.entries, is_same)) return false;
    }
    return old.container == thin.container && old.format_version == thin.format_version;
  });
}

class TreeComparison {
 public:
  TreeComparison(const Plan& plan, const Rewriter& rewriter, Harm& harm)
      : plan_(plan), rewriter_(rewriter), harm_(harm) {}

  // A folder that no layer lists goes with its last file.
  void compare(const Node& before, const Node* after) {
    const bool may_go = before.record == nullptr || before.record->entry.type == image::EntryType::special;
    if (plan_.drops(before)) {
      if (after != nullptr) harm_.push_back("an older " + before.path() + " would come back");
      return;
    }
    if (after == nullptr && !may_go) return harm_.push_back(before.path() + " would be lost");
    if (after != nullptr && !is_same(before, *after)) return harm_.push_back(before.path() + " would not be the same");
    for (const auto& [name, child] : before.children) compare(*child, after == nullptr ? nullptr : after->child(name));
    if (after == nullptr) return;
    for (const auto& [name, child] : after->children)
      if (before.child(name) == nullptr) harm_.push_back(child->path() + " would come back");
  }

 private:
  bool is_same(const Node& before, const Node& after) const {
    if (before.record == nullptr || after.record == nullptr) return before.record == after.record;
    const auto traits = [](const image::Entry& entry) {
      return std::tie(entry.type, entry.link, entry.mode, entry.owner, entry.group);
    };
    if (traits(before.record->entry) != traits(after.record->entry)) return false;
    if (plan_.change_of(before) != nullptr)
      return has_same_code(before.facts().binary.gpu_code, after.facts().binary.gpu_code, plan_.wanted);
    const bool has_hashes = before.record->hash != 0 && after.record->hash != 0;
    return rewriter_.corrects(before.stored) ||
           (before.size() == after.size() && (!has_hashes || before.record->hash == after.record->hash));
  }

  const Plan& plan_;
  const Rewriter& rewriter_;
  Harm& harm_;
};

void compare_verdicts(const report::GpuVerdict& before, const report::GpuVerdict& after, Harm& harm) {
  const auto compare = [&](const std::string& gpu, report::Support old, report::Support now) {
    if (now < old) harm.push_back(fmt::format("{} would go from {} to {}", gpu, name_of(old), name_of(now)));
  };
  compare(before.gpu.label(), before.code, after.code);
  for (const auto& [mode, verdict] : before.code_by_mode)
    compare(before.gpu.label() + " with " + mode, verdict, after.code_by_mode.at(mode));
  if (after.code == report::Support::missing && after.safe_override != before.safe_override)
    harm.push_back(before.gpu.label() + " would lose the code that an override lets it use");
}

// An error's words change when a file has fewer targets, so only its rule, package and GPUs tell whether it is new.
void compare_errors(const report::CheckReport& before, const report::CheckReport& after, Harm& harm) {
  using Key = std::tuple<report::Severity, std::string, std::string, std::vector<std::string>>;
  const auto key = [](const report::Finding& each) { return Key(each.severity, each.rule, each.package, each.gpus); };
  std::set<Key> known;
  for (const report::Finding& finding : before.findings) known.insert(key(finding));
  for (const report::Finding& finding : after.findings)
    if (finding.severity == report::Severity::error && !known.contains(key(finding)))
      harm.push_back(fmt::format("there would be a new error[{}]: {}", finding.rule, finding.message));
}

}  // namespace

std::vector<std::string> find_damage(const check::Subject& subject) {
  Harm damage;
  for (const check::Row& row : subject.code.rows())
    for (const check::CodeFile* file : row.files())
      if (row.counts() && !file->damage().empty() && damage.size() < kMostTold)
        damage.push_back(file->path + " cannot be read: " + file->damage());
  return damage;
}

std::vector<std::string> find_harm(const check::Subject& before, const report::CheckReport& its_report,
                                   const inventory::Inventory& after, const Plan& plan, const Rewriter& rewriter) {
  Harm harm;
  const check::Subject result(after, before.knowledge, before.request);
  if (std::vector<std::string> damage = find_damage(result); !damage.empty()) return damage;
  const report::CheckReport report = check::judge(result);
  for (std::size_t i = 0; i < report.gpus.size(); ++i) compare_verdicts(its_report.gpus.at(i), report.gpus[i], harm);
  compare_errors(its_report, report, harm);
  TreeComparison(plan, rewriter, harm).compare(before.inventory.tree().root(), &after.tree().root());
  harm.resize(std::min(harm.size(), kMostTold));
  return harm;
}

}  // namespace gfxstack::slim
