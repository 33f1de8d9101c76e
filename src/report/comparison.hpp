#pragma once

// What two reports have in common. Both `diff` and a baseline go by this.

#include <map>
#include <optional>
#include <string>
#include <tuple>
#include <vector>

#include "report/check_report.hpp"

namespace gfxstack::report {

// A report's findings by rule, package and GPU. Where there is no package the paths stand for it, and where there is
// no path or GPU either, the message.
class KnownFindings {
 public:
  explicit KnownFindings(const CheckReport& report);

  // Whether all that the finding says is known, and as at least that severe. `from` is the report that it is in.
  bool has_all_of(const Finding& finding, const CheckReport& from) const;
  // Whether any of it is.
  bool has_part_of(const Finding& finding, const CheckReport& from) const;

 private:
  using Key = std::tuple<std::string, std::string, std::string>;

  static std::vector<Key> keys_of(const Finding& finding, const CheckReport& from);

  std::map<Key, Severity> worst_;
};

struct GpuChange {
  gpu::Gpu gpu;
  std::optional<Support> before;  // empty if that report does not list the GPU
  std::optional<Support> after;

  bool is_loss() const { return before >= Support::partial && after < before; }
  bool is_gain() const { return after >= Support::partial && before < after; }
};

// Every GPU of either report.
std::vector<GpuChange> compare_gpus(const CheckReport& before, const CheckReport& after);

// The verdict's name, or "not listed".
std::string_view verdict_text(const std::optional<Support>& verdict);

}  // namespace gfxstack::report
