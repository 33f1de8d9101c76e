#pragma once

// kpack moves a library's code objects into one archive per GPU (ROCm/rocm-systems, shared/kpack).
//
// Archive: "KPAK", u32 version, u64 offset of the table, the code, and last the table in MessagePack:
//   toc["<kernel_name>#<index>"][<target>] = {original_size, ...}
// Library: the section .rocm_kpack_ref holds {kernel_name, kpack_search_paths} in MessagePack. Each 24-byte wrapper in
//   .hipFatBinSegment has the magic "HIPK" and its bundle's index in the last eight bytes.

#include "inputs/binary/gpu_code.hpp"

namespace gfxstack::binary {

bool starts_kpack_archive(util::Bytes head);
GpuCode read_kpack_archive(const util::Content& content);
KpackMarker read_kpack_marker(util::Bytes marker, util::Bytes wrappers);

}  // namespace gfxstack::binary
