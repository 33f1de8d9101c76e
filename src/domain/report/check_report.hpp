#pragma once

// The result of `check`, as plain values. docs/checking.md describes it as JSON.

#include <algorithm>
#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "domain/gpu/table.hpp"
#include "domain/report/finding.hpp"
#include "domain/report/test_result.hpp"

namespace gfxstack::report {

// From worst to best. A GPU's verdict is missing, unknown, broken, partial or covered.
enum class Support { missing, no_kernel_data, unknown, broken, partial, not_made_for, run_time, untuned, covered };

std::string_view name_of(Support support);
// As a table's cell says it.
std::string_view cell_text(Support support);
// Returns a terminal's code for the colour of that cell.
std::string_view colour_of(Support support);

// What every format says about a report that was made with --quick.
inline constexpr std::string_view kQuickScanNotice =
    "--quick read only the start of each compressed bundle, so damage further in was not looked for";

struct GpuVerdict {
  gpu::Gpu gpu;
  Support code = Support::unknown;              // what the GPU code and the kernel data alone allow
  std::map<std::string, Support> code_by_mode;  // the same for "xnack-" and "xnack+", where the GPU has both
  bool is_stopped = false;                      // an error stops the GPU stack from loading or using that code
  std::string safe_override;                    // a value of HSA_OVERRIDE_GFX_VERSION under which it would be served

  Support verdict() const { return verdict_with(code); }
  Support verdict_with(Support support) const { return is_stopped ? std::min(support, Support::broken) : support; }
};

struct MatrixRow {
  std::string name;
  std::string version;
  bool counts = true;
  std::size_t files = 0;
  std::vector<std::string> targets;  // all that its files have
  std::vector<Support> by_gpu;       // in the order of the report's GPUs

  std::string title() const {
    return name + (version.empty() ? "" : " " + version) + (counts ? "" : " (does not count)");
  }
};

struct BinaryRow {
  std::string path;
  std::size_t bundles = 0;
  std::vector<std::string> targets;
  std::string package;
};

struct PackageRow {
  std::string manager;
  std::string name;
  std::string version;
  std::string purl;                  // empty in a saved report that has none
  std::vector<std::string> targets;  // for which its files have GPU code
  std::vector<std::string> serves;   // those of the report's GPUs for which that code is complete
};

struct LayerSize {
  std::string digest;
  std::string step;
  std::uint64_t live_bytes = 0;
  std::uint64_t dead_bytes = 0;
  bool from_base = false;  // of the image that `build` started from
};

// Bytes that one layer wrote and another hid. Layers count from 1.
struct DeadBytes {
  std::size_t written_by = 0;
  std::size_t hidden_by = 0;
  std::uint64_t bytes = 0;
  std::string folder;  // that holds most of them
};

// Files with one content, or one leftover folder.
struct Waste {
  std::string kind;
  std::vector<std::string> paths;
  std::uint64_t bytes = 0;
};

struct Size {
  std::uint64_t live_bytes = 0;
  std::uint64_t dead_bytes = 0;
  std::map<std::string, std::uint64_t> by_target;
  std::vector<LayerSize> layers;
  std::vector<DeadBytes> dead;  // these three have the largest first
  std::vector<Waste> duplicates;
  std::vector<Waste> leftovers;
};

// The `source` of the report of a Dockerfile that `build` refused before building it. It has only findings.
inline constexpr std::string_view kRecipeSource = "dockerfile";

struct CheckReport {
  std::string name;
  std::string source;
  std::string digest;
  bool gpus_were_asked = false;  // by the user or the image's label; otherwise they are all that it has code for
  std::vector<GpuVerdict> gpus;
  std::vector<MatrixRow> matrix;
  std::vector<BinaryRow> binaries;
  Size size;
  std::vector<Finding> findings;  // the worst first
  std::uint64_t layers_read = 0;
  std::uint64_t layers_cached = 0;
  std::uint64_t files_read_twice = 0;
  std::vector<PackageRow> packages;
  bool is_quick = false;          // only the start of each compressed bundle was inflated
  std::vector<TestResult> tests;  // that `build` ran on stand-in GPUs
};

std::string to_text(const CheckReport& report, const TextStyle& style);
// One page that needs no script and no other file.
std::string to_html(const CheckReport& report);
std::string to_markdown(const CheckReport& report, bool verbose);
util::Value to_value(const CheckReport& report);
// Returns a bill of materials in the JSON format of CycloneDX 1.6.
util::Value to_cyclonedx(const CheckReport& report);

}  // namespace gfxstack::report
