#include "commands/check/package_rows.hpp"

#include <algorithm>
#include <map>
#include <set>

#include "base/net/url.hpp"
#include "base/util/names.hpp"

namespace gfxstack::check {
namespace {

struct Distribution {
  std::string id;       // "debian"
  std::string release;  // "debian-13"; empty if it has no number or name
};

Distribution distribution_in(const inventory::Tree& tree) {
  const inventory::Node* file = tree.find("/etc/os-release");
  if (file == nullptr) file = tree.find("/usr/lib/os-release");
  if (file == nullptr) return {};
  const std::string id = util::lower(file->facts().setting("ID"));
  std::string version(file->facts().setting("VERSION_ID"));
  if (version.empty()) version = file->facts().setting("VERSION_CODENAME");
  return {id == "rhel" ? "redhat" : id, version.empty() ? "" : id + "-" + version};
}

// The types and their rules are those of github.com/package-url/purl-spec.
std::string purl_of(const image::PackageId& id, const Distribution& distribution) {
  const auto encoded = [](std::string_view text) { return util::replace_all(net::percent_encode(text), "%3A", ":"); };
  std::string path = (id.manager == "conda" ? "conda/" : "generic/") + encoded(id.name);
  std::string version = id.version;
  std::map<std::string, std::string> qualifiers;
  if (id.manager == "python") path = "pypi/" + encoded(util::normal_name(id.name));
  if (id.manager == "dpkg" || id.manager == "rpm") {
    // These types need a vendor, which a lone package does not name.
    const std::string vendor = distribution.id.empty() ? "unknown" : encoded(distribution.id);
    path = (id.manager == "dpkg" ? "deb/" : "rpm/") + vendor + "/" + encoded(id.name);
    qualifiers = {{"arch", id.architecture}, {"distro", distribution.release}};
  }
  if (const std::size_t colon = version.find(':'); id.manager == "rpm" && colon != std::string::npos) {
    qualifiers["epoch"] = version.substr(0, colon);
    version.erase(0, colon + 1);
  }
  std::vector<std::string> pairs;
  for (const auto& [name, value] : qualifiers)
    if (!value.empty()) pairs.push_back(name + "=" + encoded(value));
  return "pkg:" + path + (version.empty() ? "" : "@" + encoded(version)) + (pairs.empty() ? "" : "?") +
         util::join(pairs, "&");
}

struct PackageCode {
  std::vector<const CodeFile*> files;
  std::set<std::size_t> rows;  // of the matrix, in which the package has a part
};

std::map<const inventory::Package*, PackageCode> code_by_package(const CodeMap& code) {
  std::map<const inventory::Package*, PackageCode> by_package;
  for (std::size_t row = 0; row < code.rows().size(); ++row) {
    by_package[code.rows()[row].package].rows.insert(row);
    for (const CodeFile* file : code.rows()[row].files()) {
      by_package[file->node->owner()].rows.insert(row);
      by_package[file->node->owner()].files.push_back(file);
    }
  }
  return by_package;
}

bool is_served(const DeviceCoverage& gpu, const PackageCode& code, const std::vector<std::string>& targets) {
  const auto is_complete = [&](std::size_t row) { return gpu.rows[row].support >= Support::run_time; };
  const auto compiles = [&](std::size_t row) { return gpu.rows[row].support == Support::run_time; };
  // A row can hold a package for each GPU, and then the others' code is not this one's.
  const auto matches = [&](const std::string& id) {
    const std::optional<gpu::Target> target = gpu::Target::parse(id);
    return target && gpu::match(*target, gpu.device) != gpu::Match::none;
  };
  return std::ranges::all_of(code.rows, is_complete) &&
         (targets.empty() || std::ranges::any_of(targets, matches) || std::ranges::any_of(code.rows, compiles));
}

}  // namespace

std::vector<report::PackageRow> package_rows(const Subject& subject) {
  const Distribution distribution = distribution_in(subject.inventory.tree());
  const auto by_package = code_by_package(subject.code);
  std::vector<report::PackageRow> rows;
  for (const inventory::Package& package : subject.inventory.packages()) {
    const image::PackageId& id = package.id;
    report::PackageRow& row =
        rows.emplace_back(report::PackageRow{id.manager, id.name, id.version, purl_of(id, distribution)});
    const auto code = by_package.find(&package);
    if (code == by_package.end()) continue;
    row.targets = targets_of(code->second.files);
    for (const GpuCoverage& gpu : subject.gpus)
      if (is_served(gpu.usual(), code->second, row.targets)) row.serves.push_back(gpu.gpu.target.id());
  }
  return rows;
}

}  // namespace gfxstack::check
