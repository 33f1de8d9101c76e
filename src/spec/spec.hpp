#pragma once

// gfxstack.toml as a value. docs/spec.md explains the keys. Only a script can hold a line break.

#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "gpu/table.hpp"
#include "spec/check_settings.hpp"
#include "util/file.hpp"

namespace gfxstack::spec {

inline constexpr std::string_view kFileName = "gfxstack.toml";

enum class RocmSource { distribution, base };
enum class BuildKind { script, cmake, make };

// Exactly one is set.
struct Base {
  std::string debian_suite;
  std::string image;
};

struct Component {
  std::string name;
  util::Path path;  // as written: relative to the spec's folder, or absolute
  BuildKind build = BuildKind::script;
  std::string prepare;
  std::string script;
  std::vector<std::string> args;
  std::vector<std::pair<std::string, std::string>> env;
  std::vector<std::string> build_packages;
  std::string prefix = "/usr/local";
};

struct Spec {
  util::Path folder;
  std::string digest;  // of the text, whatever its line endings
  std::string name;
  std::vector<gpu::Gpu> gpus;
  Base base;
  RocmSource rocm_from = RocmSource::distribution;
  std::optional<std::vector<std::string>> rocm_packages;
  std::vector<std::string> system_packages;
  std::vector<Component> components;
  CheckSettings check;
};

// `gpus` are lists from the command line; if there are any, they replace the spec's. Errors start with "file:line: ".
Spec parse(std::string_view text, const util::Path& file, const gpu::Table& table,
           const std::vector<std::string>& gpus = {});

// The same for a spec file or its folder.
Spec load(const util::Path& file_or_folder, const gpu::Table& table, const std::vector<std::string>& gpus = {});

// Only what `check` needs of a spec, or of a file that has nothing else.
CheckSettings load_check_settings(const util::Path& file, const gpu::Table& table);

}  // namespace gfxstack::spec
