#pragma once

// Apptainer's Singularity Image Format. Numbers are little-endian, and nothing is padded:
//
//   header       32 bytes of "#!" line, "SIF_MAGIC\0", ...; at 88 the number of descriptors, at 96 their offset
//   descriptor   585 bytes: u32 type, u8 used, three u32 ids, u64 offset, u64 size, ...; at 73 a name of 128 bytes;
//                then for a partition u32 file system and u32 role
//
// The root is the partition whose role is "primary system". The format has no checksums unless it is signed.

#include <map>
#include <string>

#include "inputs/image/artifact.hpp"

namespace gfxstack::image {

bool starts_sif(util::Bytes head);

struct SifContents {
  std::uint64_t root_offset = 0;  // of a SquashFS
  std::uint64_t root_size = 0;
};

SifContents read_sif(const util::Source& sif);

// Applies the plain assignments in one of the scripts that Apptainer sources at start. Nothing is run: a variable
// whose value needs a command is left as it was. Returns whether those assignments are all that the script does, and
// their values the same on every host.
bool apply_environment_script(std::string_view script, std::map<std::string, std::string>& environment);

}  // namespace gfxstack::image
