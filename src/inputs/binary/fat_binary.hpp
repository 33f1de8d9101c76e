#pragma once

// A linked x86-64 file with HIP code, and everything in it that points to that code.
//
// The section .hip_fatbin holds one bundle for each source file. The section .hipFatBinSegment holds a wrapper for
// each: u32 "HIPF", u32 1, the bundle's address, and an unused address. Constructors hand the wrappers to the run time.
// The address stands in place (a fixed-address program, RELR), in a relocation's addend (lld), in both (GNU ld), or in
// a symbol that a relocation names (relocatable device code).

#include <elf.h>

#include <cstring>
#include <vector>

#include "base/util/source.hpp"

namespace gfxstack::binary {

struct FatBinary {
  // Eight bytes of the file that give a bundle's address or size.
  struct Reference {
    std::uint64_t offset = 0;
    std::size_t bundle = 0;
  };

  // `bundles` are their offsets in the section, which is itself not read. Whatever could point into it in a way that
  // is not known is a FormatError.
  FatBinary(const util::SourcePtr& file, const std::vector<std::uint64_t>& bundles);

  const Elf64_Shdr& section() const { return sections[section_index]; }

  Elf64_Ehdr header{};
  std::vector<Elf64_Phdr> segments;
  std::vector<Elf64_Shdr> sections;
  std::size_t section_index = 0;
  std::vector<Reference> addresses;
  std::vector<Reference> sizes;
};

}  // namespace gfxstack::binary
