"""Libraries whose GPU code lies in kpack archives beside them, and those archives."""

import struct

import hip
import msgpack


def kpack_library(bundles):
    marker = {"kernel_name": "lib/libops.so", "kpack_search_paths": ["../.kpack/ops_@GFXARCH@.kpack"]}
    wrappers = b"".join(b"HIPK" + struct.pack("<IQQ", 1, 0, index) for index in range(bundles))
    return hip.link(hip.with_sections(rocm_kpack_ref=msgpack.packb(marker), hipFatBinSegment=wrappers))


def kpack_archive(target, indices, library="lib/libops.so"):
    code = hip.code_object(target)
    toc = {f"{library}#{i}": {target: {"type": "hsaco", "ordinal": 0, "original_size": len(code)}} for i in indices}
    table = {"format_version": 1, "compression_scheme": "none", "gfx_arches": [target], "toc": toc}
    return (b"KPAK" + struct.pack("<IQ", 1, 64 + len(code))).ljust(64, b"\0") + code + msgpack.packb(table)
