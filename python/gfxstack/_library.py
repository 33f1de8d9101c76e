"""gfxstack/gpus.h for ctypes."""

import ctypes
import functools
import os
from ctypes import POINTER, c_char_p, c_int32, c_int64, c_size_t, c_uint64, c_void_p
from pathlib import Path
from typing import Any

NUMBERS = (
    "node",
    "hip_index",
    "render_minor",
    "compute_units",
    "numa_node",
    "partition",
    "total_bytes",
    "free_bytes",
    "carve_out_bytes",
)
FLAGS = ("integrated", "unified_memory")
TEXTS = ("product", "target", "effective_target_id", "uuid", "pci_address", "cpu_list", "hidden", "hidden_message")


class Record(ctypes.Structure):
    _fields_ = tuple(
        (name, kind) for names, kind in ((NUMBERS, c_int64), (FLAGS, c_int32), (TEXTS, c_char_p)) for name in names
    )


@functools.cache
def load() -> ctypes.CDLL:
    own = Path(__file__).with_name("libgfxstack.so.0")
    name = os.environ.get("GFXSTACK_LIBRARY") or (str(own) if own.exists() else own.name)
    try:
        library = ctypes.CDLL(name, use_errno=True)
    except OSError as error:
        raise OSError(f"{error}; install libgfxstack, or set GFXSTACK_LIBRARY to its path") from error
    signatures: tuple[tuple[Any, Any, list[Any]], ...] = (
        (library.gfxstack_host_read, c_void_p, [c_char_p, POINTER(c_char_p)]),
        (library.gfxstack_host_free, None, [c_void_p]),
        (library.gfxstack_host_failure, c_char_p, [c_void_p]),
        (library.gfxstack_host_failure_message, c_char_p, [c_void_p]),
        (library.gfxstack_gpu_count, c_size_t, [c_void_p]),
        (library.gfxstack_gpu_at, POINTER(Record), [c_void_p, c_size_t]),
        (library.gfxstack_visible_at, POINTER(Record), [c_void_p, c_size_t]),
        (library.gfxstack_free_bytes_now, c_int64, [c_void_p, POINTER(Record)]),
        (library.gfxstack_pick, c_size_t, [c_void_p, c_size_t, c_uint64, c_char_p, c_size_t]),
    )
    for function, result, arguments in signatures:
        function.restype = result
        function.argtypes = arguments
    return library
