#pragma once

// The AMD GPU code in one file. fields() lists what the cache stores.

#include <cstdint>
#include <optional>
#include <string>
#include <tuple>
#include <vector>

#include "base/util/source.hpp"
#include "domain/gpu/table.hpp"

namespace gfxstack::binary {

struct CodeObject {
  std::string target;         // a target id; one that is not known is kept as written
  std::uint64_t bytes = 0;    // as stored: its share, if the bundle is compressed
  std::uint32_t version = 0;  // of the code object format; 0 for bitcode and SPIR-V
  std::uint32_t kernels = 0;  // these two are counted only by a deep read
  std::uint32_t empty_kernels = 0;

  static auto fields(auto& self) {
    return std::tie(self.target, self.bytes, self.version, self.kernels, self.empty_kernels);
  }
};

enum class Container : std::uint8_t { bare, plain, compressed, offload_binary, sections, kpack };

// The same code for several targets, of which the run time picks one.
struct Bundle {
  Container container = Container::plain;
  std::uint32_t format_version = 0;  // of a compressed bundle
  std::vector<CodeObject> entries;
  std::string key;  // of a bundle in a kpack archive: "library#index"

  static auto fields(auto& self) { return std::tie(self.container, self.format_version, self.entries, self.key); }
};

// What a library keeps when its bundles have moved to kpack archives.
struct KpackMarker {
  std::vector<std::string> keys;
  std::vector<std::string> search_paths;

  static auto fields(auto& self) { return std::tie(self.keys, self.search_paths); }
};

enum class FileKind : std::uint8_t { linked, object, static_archive, loose, kpack_archive };

// A stretch of a file.
struct Extent {
  std::uint64_t offset = 0;
  std::uint64_t size = 0;

  static auto fields(auto& self) { return std::tie(self.offset, self.size); }
};

struct GpuCode {
  FileKind kind = FileKind::linked;
  std::vector<Bundle> bundles;
  std::optional<KpackMarker> kpack;
  bool has_cuda = false;
  Extent fatbin;  // the section .hip_fatbin, which a stream reaches before the table that names it

  // Code among the file's constants, which HIP does not register. The program chooses from it by itself, so it is one
  // bundle, with an entry for each target. The list is empty if there is no such code.
  std::vector<Bundle> embedded;
  std::vector<std::string> names;  // of the libraries that the file's constants name, and kCompileFunction if they do

  // Returns whether HIP finds code in the file. Embedded code does not count here.
  bool has_amd_code() const { return !bundles.empty() || kpack; }
  static auto fields(auto& self) {
    return std::tie(self.kind, self.bundles, self.kpack, self.has_cuda, self.fatbin, self.embedded, self.names);
  }
};

// How much of the GPU code is looked at. Each includes the one before it.
enum class Reading : std::uint8_t {
  quick,  // the table of a compressed bundle, and the header of its first code object
  whole,  // every compressed bundle is inflated to its end
  deep,   // the kernels of every code object are counted
};

struct ReadOptions {
  const gpu::Table& table;
  Reading reading = Reading::whole;
};

}  // namespace gfxstack::binary
