#pragma once

// gfxstack.toml as a value. docs/spec.md explains the keys. Only shell text can hold a line break.

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/util/file.hpp"
#include "domain/gpu/table.hpp"
#include "inputs/spec/check_settings.hpp"
#include "inputs/spec/component.hpp"
#include "inputs/spec/image_settings.hpp"
#include "inputs/spec/module_settings.hpp"
#include "inputs/spec/python.hpp"

namespace gfxstack::spec {

inline constexpr std::string_view kFileName = "gfxstack.toml";

enum class RocmSource { distribution, base, amd_packages, amd_wheels };

std::string_view name_of(RocmSource source);
RocmSource read_rocm_source(const Field& field);

// At most one is set.
struct Base {
  std::string debian_suite;
  std::string image;

  bool empty() const { return debian_suite.empty() && image.empty(); }
  bool operator==(const Base&) const = default;
};

// Reads its keys `debian` and `image`.
Base read_base(const Field& table);

// What is empty or unset here is chosen from the GPUs.
struct Spec {
  util::Path file;
  util::Path folder;
  std::string digest;                 // of the text, whatever its line endings
  std::string variant;                // the one that was laid over it
  std::vector<std::string> variants;  // all that it has
  std::string name;
  std::vector<gpu::Gpu> gpus;
  Base base;
  std::string distribution;
  std::optional<RocmSource> rocm_from;
  std::string rocm_version;
  std::string rocm_mirror;
  std::optional<std::vector<std::string>> rocm_packages;
  std::vector<std::string> system_packages;
  std::vector<util::Path> repositories;
  std::vector<util::Path> repository_keys;
  std::optional<Python> python;
  std::optional<Conda> conda;
  std::vector<Component> components;
  ImageSettings image;
  CheckSettings check;
  ModuleSettings module;
  Logins logins;
};

// What the command line picks from a spec.
struct Selection {
  std::vector<std::string> gpus;  // lists; if there are any, they replace the spec's
  std::string variant;
  gpu::HostLookup host;
};

// Errors start with "file:line: ".
Spec parse(std::string_view text, const util::Path& file, const data::DataFiles& data, const Selection& selection = {});

// The same for a spec file or its folder.
Spec load(const util::Path& file_or_folder, const data::DataFiles& data, const Selection& selection = {});

// Only what `check` needs of a spec, or of a file that has nothing else.
CheckSettings load_check_settings(const util::Path& file, const gpu::Table& table);

}  // namespace gfxstack::spec
