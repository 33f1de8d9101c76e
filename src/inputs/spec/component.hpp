#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "domain/gpu/table.hpp"
#include "inputs/spec/address.hpp"
#include "inputs/spec/values.hpp"

namespace gfxstack::spec {

// `none` only keeps the source.
enum class BuildKind { script, cmake, make, autotools, wheel, none };

// What is known of a wheel before it is built.
struct WheelMetadata {
  std::string name;
  std::string version;
  std::optional<std::vector<std::string>> requirements;
};

// What only an entry of data/components.toml says. That file explains the fields.
struct CatalogueFacts {
  std::string target_variable;
  std::string target_separator;
  bool passes_targets = false;
  std::vector<std::string> accepts;
  std::vector<std::string> build_needs;
  bool uses_torch = false;
  std::vector<std::string> rocm_libraries;
  WheelMetadata metadata;
  std::string version_file;
  std::string version_after;
  std::string project_file;
  std::string pins_file;
  std::string requirements_file;
  std::string least_rocm;
  bool takes_one_gpu = false;
  std::vector<std::string> traps;
};

// Its entry in the catalogue, then [defaults], then its own table.
struct Component {
  std::string name;
  bool is_selftest = false;  // its source is built into gfxstack, and no lock knows of it
  // Otherwise, exactly one of these three is set.
  util::Path path;
  std::string git;
  std::string url;
  std::string ref;
  std::string sha256;
  bool submodules = true;
  std::vector<util::Path> patches;
  std::string subdirectory;

  BuildKind build = BuildKind::script;
  std::vector<std::string> prepare;
  std::string script;
  std::vector<std::string> args;
  Pairs env;
  bool debug = false;
  unsigned memory_per_job = 2;  // GiB
  std::vector<gpu::Gpu> gpus;   // that it is built for
  bool is_narrowed = false;     // whether some of the spec's are not among those

  std::vector<std::string> needs;  // components, by their names in the spec
  std::vector<std::string> trees;  // those among them whose trees it may read
  std::vector<std::string> build_packages;
  std::vector<std::string> build_requires;
  std::vector<std::pair<std::string, util::Path>> build_files;
  std::vector<std::string> secrets;

  std::string prefix = "/usr/local";
  std::vector<std::string> replaces;  // "librccl"
  std::string keep_source;
  WheelMetadata metadata;

  CatalogueFacts known;
  std::string lock_inputs;  // what the spec itself says that a lock depends on

  bool is_wheel() const { return build == BuildKind::wheel; }
  // Empty if only its source can tell.
  const std::string& wheel_name() const { return metadata.name.empty() ? known.metadata.name : metadata.name; }
};

// With more, an image would pass the engines' limit on layers.
inline constexpr std::size_t kMostComponents = 50;

// Reads [components] and [defaults]. `gpus` are the spec's.
std::vector<Component> read_components(const Field& root, const std::vector<gpu::Gpu>& gpus, const gpu::Table& table,
                                       const data::DataFiles& data, Logins& logins);

// What `image.selftest` adds, after all the others.
Component selftest_component(const std::vector<gpu::Gpu>& gpus);

}  // namespace gfxstack::spec
