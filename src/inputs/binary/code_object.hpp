#pragma once

// A code object is an ELF file for one GPU target, named by its header. See "ELF Code Object" in LLVM's AMDGPUUsage.

#include <optional>

#include "inputs/binary/elf.hpp"
#include "inputs/binary/gpu_code.hpp"

namespace gfxstack::binary {

// Code for Mesa or PAL has the same machine, but ROCm does not load it.
bool is_rocm_code_object(const ElfHeader& header);

// Returns what the header alone tells. The size is up to the end of the section table, which linkers put last.
CodeObject code_object_by_header(const ElfHeader& header, const gpu::Table& table);

// Reads only the header, unless the read is deep.
CodeObject read_code_object(const util::Content& content, const ReadOptions& options);

}  // namespace gfxstack::binary
