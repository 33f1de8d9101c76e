#pragma once

// What the dynamic loader reads of a program or shared library.

#include <cstdint>
#include <optional>
#include <string>
#include <tuple>
#include <vector>

#include "inputs/binary/elf.hpp"

namespace gfxstack::binary {

struct VersionNeed {
  std::string library;
  std::string version;

  static auto fields(auto& self) { return std::tie(self.library, self.version); }
};

struct Linking {
  std::uint16_t machine = 0;
  std::string interpreter;
  std::string soname;
  std::vector<std::string> needed;
  std::optional<std::string> rpath;  // absent where there is a runpath, which overrules it
  std::optional<std::string> runpath;
  bool skips_default_folders = false;
  bool executable_stack = false;
  std::vector<VersionNeed> needed_versions;  // less the weak ones
  std::vector<std::string> defined_versions;
  // Only the symbols of torch and AMD SMI, whose interfaces change with every release.
  std::vector<std::string> wanted_symbols;
  std::vector<std::uint64_t> exported_symbols;  // symbol_hash() of each, sorted

  // glibc's own libraries can be run too, but have a soname.
  bool is_program() const { return !interpreter.empty() && soname.empty(); }

  static auto fields(auto& self) {
    return std::tie(self.machine, self.interpreter, self.soname, self.needed, self.rpath, self.runpath,
                    self.skips_default_folders, self.executable_stack, self.needed_versions, self.defined_versions,
                    self.wanted_symbols, self.exported_symbols);
  }
};

// Nothing for a file that is not dynamically linked.
std::optional<Linking> read_linking(const Elf& elf);

std::uint64_t symbol_hash(std::string_view name);

}  // namespace gfxstack::binary
