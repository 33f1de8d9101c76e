#pragma once

#include <cstdint>
#include <map>
#include <string>

#include "inputs/binary/data_scan.hpp"
#include "inputs/binary/elf.hpp"
#include "inputs/binary/gpu_code.hpp"

namespace gfxstack::binary {

// A program, library or object file for the CPU, which may carry GPU code in its sections.
class HostBinary {
 public:
  HostBinary(const util::Content& content, const ReadOptions& options);

  const Elf& elf() const { return elf_; }
  GpuCode gpu_code();

 private:
  // A container that was read as it went by. It is a guess until a section turns out to hold it.
  struct Sighting {
    Bundle bundle;
    std::uint64_t end = 0;
    std::uint64_t next = 0;  // past the zeros that follow
    std::string damage;
  };

  util::SourcePtr scan(util::Input& input, std::uint64_t size);
  Sighting read_sighting(util::Input& input, std::uint64_t base, std::uint64_t size, std::uint64_t end) const;
  void walk_section(const Section& section, std::string_view name, GpuCode& code);
  void use_all_sightings(GpuCode& code);
  void scan_constants(const Section& section);
  void add_constants(const std::vector<Section>& constants, GpuCode& code);

  const ReadOptions& options_;
  bool streamed_;
  std::map<std::uint64_t, Sighting> sightings_;
  DataScan data_;
  Elf elf_;
};

// Adds a container to a file's code. A file's offload binaries, one per target, make one bundle.
void add_bundle(Bundle bundle, GpuCode& code);

}  // namespace gfxstack::binary
