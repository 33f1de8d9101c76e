#include "commands/lock/pinned_versions.hpp"

#include "base/util/source.hpp"
#include "base/util/text.hpp"
#include "domain/report/diff.hpp"

namespace gfxstack::lock {

std::vector<report::PackageRow> pinned_versions(const spec::Pins& pins) {
  std::vector<report::PackageRow> rows;
  if (pins.choice.rocm_from == spec::RocmSource::amd_packages)
    rows.push_back({"spec", "ROCm", pins.choice.rocm_version});
  if (!pins.choice.base.image.empty())
    rows.push_back({"spec", "base", pins.choice.base.image + "@" + (pins.base_digest + pins.base_id).substr(0, 19)});
  for (const auto& package : pins.conda) rows.push_back({"conda", package.name, package.version});
  for (const auto& package : pins.packages)
    rows.push_back(
        {"python", package.name, package.version + (package.commit.empty() ? "" : "@" + package.commit.substr(0, 12))});
  for (const auto& component : pins.components)
    if (!component.commit.empty() || !component.sha256.empty())
      rows.push_back({"component", component.name, (component.commit + component.sha256).substr(0, 12)});
  return rows;
}

bool is_lock_file(const std::string& name) {
  if (std::error_code ignored; !std::filesystem::is_regular_file(name, ignored)) return false;
  const std::string head = util::source_of(util::File::open(name))->head(util::kKiB);
  return name.ends_with(".lock") ||
         util::contains(head.substr(0, head.find_first_of(std::string("\n\0", 2))), "`gfxstack lock`");
}

report::CheckReport report_of_lock(const std::string& file) {
  report::CheckReport report{.name = file, .source = std::string(report::kLockSource)};
  for (const auto& [variant, pins] : spec::parse_lock(util::read_file(file), file)) {
    std::vector<report::PackageRow> rows = pinned_versions(pins);
    rows.push_back({"spec", "gpus", util::join(pins.gpus, ",")});
    if (!pins.choice.base.debian_suite.empty())
      rows.push_back({"spec", "base", "debian " + pins.choice.base.debian_suite});
    if (pins.choice.python) rows.push_back({"spec", "python", pins.choice.python->version});
    for (report::PackageRow& row : rows) {
      if (!variant.empty()) row.name += " in variant " + variant;
      report.packages.push_back(std::move(row));
    }
  }
  return report;
}

}  // namespace gfxstack::lock
