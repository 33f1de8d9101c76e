#pragma once

// What two reports have in common. Both `diff` and a baseline go by this.

#include <map>
#include <optional>
#include <string>
#include <tuple>
#include <vector>

#include "domain/report/check_report.hpp"

namespace gfxstack::report {

// A report's findings by rule, package, GPU and subject. Where there is no package the paths stand for it, and where
// there is no path or GPU either, the message does. The report must outlive this object.
class KnownFindings {
 public:
  explicit KnownFindings(const CheckReport& report);

  // Returns whether all that the finding says is known, as at least that severe. `from` is the report that holds it.
  bool has_all_of(const Finding& finding, const CheckReport& from) const;
  // Returns whether any of it is known.
  bool has_part_of(const Finding& finding, const CheckReport& from) const;

 private:
  using Key = std::tuple<std::string, std::string, std::string>;  // the rule, the place and the GPU
  struct Known {
    std::map<std::string, Severity> worst_by_subject;
    std::vector<const Finding*> without_subjects;
  };

  static std::vector<Key> keys_of(const Finding& finding, const CheckReport& from);
  // Returns how severe the known finding about `subject` is, if there is one.
  static std::optional<Severity> severity_of(const std::string& subject, const Finding& finding, const Known& known);

  std::map<Key, Known> known_;
};

struct GpuChange {
  gpu::Gpu gpu;
  std::optional<Support> before;  // empty if that report does not list the GPU
  std::optional<Support> after;

  // Code that is there but broken can still be lost.
  bool is_loss() const { return before >= Support::broken && after < before; }
  bool is_gain() const { return after >= Support::partial && before < after; }
};

// Every GPU of either report.
std::vector<GpuChange> compare_gpus(const CheckReport& before, const CheckReport& after);

// The verdict's name, or "not listed".
std::string_view verdict_text(const std::optional<Support>& verdict);

}  // namespace gfxstack::report
