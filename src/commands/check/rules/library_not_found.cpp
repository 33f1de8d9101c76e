#include <fmt/core.h>

#include <set>

#include "base/util/lists.hpp"
#include "base/util/some_of.hpp"
#include "base/util/text.hpp"
#include "commands/check/absent_libraries.hpp"
#include "commands/check/load_problems.hpp"
#include "domain/catalogue/libraries.hpp"

namespace gfxstack::check {
namespace {

using inventory::Node;

// Why a library is not found, in the order in which the findings are shown.
enum class Cause { other_rocm, off_path, other_version, absent, from_host };

// The libraries that one change would supply.
struct Group {
  LoadProblem problem;
  std::set<std::string> names;
  std::set<std::string> packages;  // that need them
};

// The second part is the HIP that is needed, the folder that is off the path, or else who needs the libraries.
using GroupKey = std::tuple<Cause, std::string, Severity>;

// A few libraries that one package lacks need not have one cause, so each has a finding of its own.
constexpr std::size_t kMostUnfolded = 3;

// Returns the HIP that the run needs and the artifact does not have at all, or an empty string.
std::string absent_hip(const Run& run, AbsentLibraries& absent) {
  for (const rootfs::Unresolved& missing : run.process.unresolved)
    if (missing.name.starts_with("libamdhip64.so.") && absent.whereabouts(missing.name).off_path == nullptr &&
        absent.severity(run, missing))
      return missing.name;
  return "";
}

std::string owner_of(const Node& file) { return file.owner() != nullptr ? file.owner()->title() : file.parent->path(); }

std::map<GroupKey, Group> group_by_cause(const Subject& subject, AbsentLibraries& absent) {
  const catalogue::Loading& loading = subject.knowledge.loading;
  // A file need not link to HIP itself, so the HIP that its package lacks stands for it.
  std::map<std::string, std::string> hip_by_owner;
  for (const Run& run : subject.stack.runs())
    if (std::string hip = absent_hip(run, absent); !hip.empty())
      hip_by_owner.emplace(owner_of(*run.root), std::move(hip));

  std::map<std::string, std::pair<GroupKey, Group>> by_name;
  for (const Run& run : subject.stack.runs()) {
    if (is_cuda_extension(run, loading)) continue;
    for (const rootfs::Unresolved& missing : run.process.unresolved) {
      const auto severity = missing.requester < run.first ? std::nullopt : absent.severity(run, missing);
      if (!severity) continue;
      const Node& requester = *run.process.objects[missing.requester].file;
      auto& [key, group] = by_name[missing.name];
      const bool is_worst = group.problem.run == nullptr || run.role.severity(*severity) < group.problem.severity;
      group.problem.add(run, requester, *severity);
      if (!is_worst) continue;
      const Whereabouts& found = absent.whereabouts(missing.name);
      const auto hip = hip_by_owner.find(owner_of(*run.root));
      const bool is_rocm = loading.rocm.has(missing.name) || loading.rocm_dependencies.has(missing.name);
      const Severity level = group.problem.severity;
      key = found.off_path != nullptr              ? GroupKey{Cause::off_path, found.off_path->parent->path(), level}
            : is_rocm && hip != hip_by_owner.end() ? GroupKey{Cause::other_rocm, hip->second, level}
            : !found.others.empty()                ? GroupKey{Cause::other_version, owner_of(requester), level}
            : loading.fabric.has(missing.name)     ? GroupKey{Cause::from_host, "", level}
                                                   : GroupKey{Cause::absent, owner_of(requester), level};
    }
  }
  std::map<GroupKey, std::size_t> sizes;
  for (const auto& [name, keyed] : by_name) ++sizes[keyed.first];
  std::map<GroupKey, Group> groups;
  for (const auto& [name, keyed] : by_name) {
    GroupKey key = keyed.first;
    if (std::get<Cause>(key) > Cause::off_path && sizes[key] <= kMostUnfolded) std::get<std::string>(key) = name;
    const LoadProblem& problem = keyed.second.problem;
    Group& group = groups[key];
    group.names.insert(name);
    for (const Node* file : problem.files) {
      group.problem.add_as(problem.severity, *problem.run, *file);
      if (file->owner() != nullptr) group.packages.insert(file->owner()->title());
    }
  }
  return groups;
}

// Libraries of one family, such as Abseil's dozens, are counted, so that they do not hide the others.
std::string list_of_libraries(const std::set<std::string>& names) {
  constexpr std::size_t kShown = 6;
  constexpr std::size_t kSmallestFamily = 4;
  std::map<std::string, std::vector<std::string>> families;
  for (const std::string& name : names) families[name.substr(0, name.find_first_of("_."))].push_back(name);
  std::vector<std::string> items;
  for (const auto& [prefix, members] : families) {
    if (members.size() >= kSmallestFamily) items.push_back(fmt::format("{} of {}_*", members.size(), prefix));
    if (members.size() < kSmallestFamily) util::append(items, members);
  }
  return util::some_of(items, kShown);
}

// Debian's policy names a library's package after its soname: libdrm_amdgpu.so.1 is in libdrm-amdgpu1.
std::string package_advice(const std::string& name) {
  const std::size_t suffix = name.find(".so.");
  if (suffix == std::string::npos || suffix == 0 || util::contains(name, "/") ||
      catalogue::library_stem(name) != name.substr(0, suffix))
    return "";
  const std::string stem = util::lower(util::replace_all(name.substr(0, suffix), "_", "-"));
  const bool ends_in_digit = stem.back() >= '0' && stem.back() <= '9';
  return fmt::format("\non Debian and Ubuntu, {} is usually in the package {}{}{}; a spec lists it in system.packages",
                     name, stem, ends_in_digit ? "-" : "", name.substr(suffix + 4));
}

void report_other_rocm(const std::string& hip, const Group& group, const Subject& subject, Findings& findings) {
  const std::string major = hip.substr(hip.rfind('.') + 1);
  std::vector<std::string> present;
  for (const HipRuntime& runtime : subject.code.runtimes())
    if (!runtime.hip.empty()) util::add_once(present, release_name(runtime.hip, subject.knowledge.hip));
  const std::vector<std::string> packages(group.packages.begin(), group.packages.end());
  const std::string who = packages.empty() ? group.problem.who(subject, "need")
                                           : util::some_of(packages, 3) + (packages.size() == 1 ? " needs" : " need");
  std::string message = fmt::format("{} ROCm {} ({}), but the image has {}", who, major, hip,
                                    present.empty() ? subject.code.runtimes().empty() ? "no ROCm" : "another"
                                                    : "ROCm " + util::join_words(present, "and"));
  std::set<std::string> others = group.names;
  if (others.erase(hip); !others.empty()) message += ", and also lacks " + list_of_libraries(others);
  Finding& finding = group.problem.report(message, findings);
  finding.subjects.assign(group.names.begin(), group.names.end());
  finding.help = fmt::format(
      "install ROCm {0} with those libraries; in a spec, choose it with rocm.version and rocm.from, and list the "
      "libraries in rocm.packages",
      major);
  if (!present.empty()) finding.help += fmt::format("\nor install builds that were made for ROCm {}", present[0]);
}

void report_group(Cause cause, const std::string& place, const Group& group, AbsentLibraries& absent,
                  const Subject& subject, Findings& findings) {
  const std::string& first = *group.names.begin();
  const std::string_view verb = group.names.size() == 1 ? "is" : "are";
  std::string state = "not there";
  std::string help = "install it, or rebuild against what is there" + package_advice(first);
  if (cause == Cause::off_path) {
    state = fmt::format("in {}, where the loader does not look", place);
    help = fmt::format("add {} to LD_LIBRARY_PATH, or to /etc/ld.so.conf.d and run ldconfig, or link with an RPATH",
                       place);
  } else if (cause == Cause::other_version) {
    std::set<std::string> others;
    for (const std::string& name : group.names)
      others.insert(absent.whereabouts(name).others.begin(), absent.whereabouts(name).others.end());
    state = "there only as " + list_of_libraries(others);
    help = "rebuild it against the version that is installed, or install the one that it was built for";
  } else if (cause == Cause::from_host) {
    help = "if the host mounts it, say so with --site, `provided` under [check], or the label gfxstack.provided";
  }
  Finding& finding = group.problem.report(fmt::format("{} {}, which {} {}", group.problem.who(subject, "need"),
                                                      list_of_libraries(group.names), verb, state),
                                          findings);
  finding.help = help;
  finding.subjects.assign(group.names.begin(), group.names.end());
}

void check_library_not_found(const Subject& subject, Findings& findings) {
  AbsentLibraries absent(subject);
  for (const auto& [key, group] : group_by_cause(subject, absent)) {
    const auto& [cause, detail, severity] = key;
    if (cause == Cause::other_rocm) report_other_rocm(detail, group, subject, findings);
    if (cause != Cause::other_rocm) report_group(cause, detail, group, absent, subject, findings);
  }
}

}  // namespace

extern const Rule library_not_found{
    .id = "library-not-found",
    .summary = "the GPU stack needs a shared library that the loader would not find",
    .why =
        "The program does not start, or the import fails. The library may be missing, outside the search path, or "
        "installed in another major version.",
    .remedy = "install it, add its folder to the search path, or rebuild against the ROCm that is there",
    .bad = "/opt/app/copy program needs=libamdhip64.so.7\n/opt/rocm/lib/libamdhip64.so.7 elf",
    .good = "/opt/app/copy program needs=libamdhip64.so.7 runpath=/opt/rocm/lib\n/opt/rocm/lib/libamdhip64.so.7 elf",
    .check = check_library_not_found,
};

}  // namespace gfxstack::check
