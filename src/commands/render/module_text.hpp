#pragma once

// An environment module that runs an image's commands through Apptainer or Singularity, as Lua and shell text.

#include <string>
#include <string_view>
#include <vector>

#include "domain/catalogue/sites.hpp"

namespace gfxstack::render {

// In every file of a module, so that no other file is replaced.
inline constexpr std::string_view kModuleMark = "Written by gfxstack render --module.";

struct Module {
  std::string name;
  std::string version;
  std::string image;  // an absolute path, or docker://REF
  catalogue::Site site;
  std::vector<std::string> commands;  // each passes spec::is_command_name

  // The commands and start-shell.
  std::vector<std::string> wrappers() const;
  // Beside the module's file. Lmod does not list what starts with a dot.
  std::string wrapper_folder() const { return "." + version + "-bin"; }
};

enum class Wrappers { programs, shell_functions };

std::string lmod_file(const Module& module, Wrappers wrappers);
std::string wrapper_program(const Module& module, const std::string& wrapper);

}  // namespace gfxstack::render
