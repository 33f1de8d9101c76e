#pragma once

// What the rules about loading share: many processes load one library, and its fault is one finding.

#include <algorithm>
#include <map>
#include <string>
#include <vector>

#include "commands/check/rule.hpp"

namespace gfxstack::check {

// One fault, and the files that meet it.
struct LoadProblem {
  Severity severity = Severity::note;
  std::vector<const inventory::Node*> files;
  const Run* run = nullptr;  // the first in which it is at its worst

  void add(const Run& where, const inventory::Node& file, Severity level = Severity::error) {
    add_as(where.role.severity(level), where, file);
  }

  void add_as(Severity level, const Run& where, const inventory::Node& file) {
    const std::size_t place = places_.try_emplace(&file, files.size()).first->second;
    if (place == files.size()) files.push_back(&file);
    if (run != nullptr && level >= severity) return;
    // The message names the first file, so that must be one in which the fault is at its worst.
    run = &where;
    severity = level;
    std::swap(places_[files[0]], places_[&file]);
    std::swap(files[0], files[place]);
  }

  // Adds the finding, with the feature that is lost if no more than that is.
  Finding& report(std::string message, Findings& findings) const {
    return findings.add(severity, message.append(run->role.consequence()), files);
  }

  // "/opt/a.so needs", "/opt/a.so and 3 more need"
  std::string who(const Subject& subject, const std::string& verb) const {
    const std::string first = subject.inventory.shown_path(*files[0]);
    return files.size() == 1 ? first + " " + verb + "s"
                             : first + " and " + std::to_string(files.size() - 1) + " more " + verb;
  }

 private:
  std::map<const inventory::Node*, std::size_t> places_;  // in `files`
};

// Whether the run is of a Python extension that was built for CUDA; companion-mismatch speaks for all its faults.
inline bool is_cuda_extension(const Run& run, const catalogue::Loading& loading) {
  const binary::Linking* linking = rootfs::linking_of(run.root);
  return run.environment != nullptr && run.environment->has_rocm_torch() && linking != nullptr &&
         std::ranges::any_of(linking->needed, [&](const std::string& name) { return loading.cuda.has(name); });
}

}  // namespace gfxstack::check
