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
  std::string defect;         // why the loader refuses the file; empty for a sound one
  bool lists_symbols = true;  // false if it has no section table, so that the next two are not known
  // The symbols that it must get from other files, one to a line. Those with a version of the C and C++ run times are
  // left out, since `needed_versions` stands for them. One with any other version ends in "@".
  std::string wanted_symbols;
  std::vector<std::uint32_t> exported_symbols;  // symbol_hash() of each, sorted

  // glibc's own libraries can be run too, but have a soname.
  bool is_program() const { return !interpreter.empty() && soname.empty(); }

  static auto fields(auto& self) {
    return std::tie(self.machine, self.interpreter, self.soname, self.needed, self.rpath, self.runpath,
                    self.skips_default_folders, self.executable_stack, self.needed_versions, self.defined_versions,
                    self.defect, self.lists_symbols, self.wanted_symbols, self.exported_symbols);
  }
};

// Nothing for a file that is not dynamically linked.
std::optional<Linking> read_linking(const Elf& elf);

// A collision can only hide an undefined symbol, and never makes one up.
std::uint32_t symbol_hash(std::string_view name);

}  // namespace gfxstack::binary
