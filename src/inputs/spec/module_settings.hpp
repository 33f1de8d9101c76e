#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "inputs/spec/field.hpp"

namespace gfxstack::spec {

inline constexpr std::string_view kCommandHelp =
    "name a program on the image's PATH, in letters, digits and . _ + -, other than apptainer, singularity and "
    "start-shell";

// The [module] table. docs/delivery.md explains it.
struct ModuleSettings {
  std::vector<std::string> commands;
};

// Whether it can name both a wrapper's file and a shell function.
bool is_command_name(std::string_view text);

ModuleSettings read_module_settings(const Field& table);

}  // namespace gfxstack::spec
