#pragma once

// Finds two things in a host binary's constants, which no table of the file lists: code objects that the program hands
// to the run time itself, and the names of libraries that it may open. It is fed a file's bytes as they pass, before
// the section table tells which of them are constants, so it records offsets.

#include <cstdint>
#include <string>
#include <vector>

#include "base/util/cursor.hpp"

namespace gfxstack::binary {

// A program that looks this function up by name compiles kernels, whatever it calls the library.
inline constexpr std::string_view kCompileFunction = "hiprtcCompileProgram";

class DataScan {
 public:
  struct Found {
    std::uint64_t offset = 0;
    std::string bytes;
  };

  // Offsets must not go down. A name or a header is found even if it spans two chunks that follow each other.
  void feed(util::Bytes chunk, std::uint64_t offset);

  // The ELF header of each code object for ROCm.
  const std::vector<Found>& code_objects() const { return code_objects_; }
  // Each whole C string that is a library's file name, such as libnuma.so, or is kCompileFunction.
  const std::vector<Found>& names() const { return names_; }

 private:
  void search(util::Bytes bytes, std::uint64_t offset);
  void examine(util::Bytes bytes, std::size_t at, std::uint64_t offset);

  std::vector<Found> code_objects_;
  std::vector<Found> names_;
  std::string tail_;  // the last bytes that were fed
  std::uint64_t end_ = 0;
};

}  // namespace gfxstack::binary
