"""This host's AMD GPUs as HIP will number them, with free memory, without a HIP context.

>>> for gpu in gfxstack.Host().visible:
...     print(gpu.hip_index, gpu.target, gpu.free_bytes)
"""

import ctypes
import errno
import os
import weakref
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from . import _library

__all__ = ["Gpu", "Host"]


@dataclass(frozen=True)
class Gpu:
    """What is not known is None. gfxstack/gpus.h explains the fields."""

    node: int
    hip_index: int | None
    render_minor: int | None
    compute_units: int | None
    numa_node: int | None
    partition: int | None
    total_bytes: int | None
    free_bytes: int | None
    carve_out_bytes: int | None
    integrated: bool
    unified_memory: bool
    product: str | None
    target: str | None
    effective_target_id: str | None
    uuid: str | None
    pci_address: str | None
    cpu_list: str | None
    hidden: str | None
    hidden_message: str | None


class Host:
    """A snapshot. `environment` replaces this process's variables, to see what a child with those would see."""

    gpus: tuple[Gpu, ...]  # all of them, in KFD order
    visible: tuple[Gpu, ...]  # by HIP index
    failure: str | None  # why the HIP run time would not start, such as "kfd-missing"
    failure_message: str | None

    def __init__(
        self, *, environment: Mapping[str, str] | None = None, sysroot: str | os.PathLike[str] | None = None
    ) -> None:
        library = _library.load()
        # Always a copy: the call releases the GIL, and another thread could then change the C environment.
        assignments = [
            _encoded(f"{name}={value}")
            for name, value in dict(os.environ if environment is None else environment).items()
        ]
        self._handle = library.gfxstack_host_read(
            None if sysroot is None else _encoded(sysroot), (ctypes.c_char_p * (len(assignments) + 1))(*assignments)
        )
        if not self._handle:
            number = ctypes.get_errno() or errno.ENOMEM
            raise OSError(number, os.strerror(number), sysroot)
        weakref.finalize(self, library.gfxstack_host_free, self._handle).atexit = False
        count = library.gfxstack_gpu_count(self._handle)
        self.gpus = tuple(_gpu(library.gfxstack_gpu_at(self._handle, i).contents) for i in range(count))
        self.visible = tuple(sorted((gpu for gpu in self.gpus if not gpu.hidden), key=lambda gpu: gpu.hip_index or 0))
        self.failure = _text(library.gfxstack_host_failure(self._handle))
        self.failure_message = _text(library.gfxstack_host_failure_message(self._handle))

    def free_bytes_now(self, hip_index: int) -> int | None:
        """Reads one visible GPU's free memory again, which is far cheaper than a new snapshot."""
        if not 0 <= hip_index < len(self.visible):
            raise IndexError(f"HIP has no GPU {hip_index}: it sees {len(self.visible)}")
        library = _library.load()
        return _number(
            library.gfxstack_free_bytes_now(self._handle, library.gfxstack_visible_at(self._handle, hip_index))
        )

    def pick(self, count: int = 1, min_free_bytes: int = 0) -> str | None:
        """A value of HIP_VISIBLE_DEVICES for the best `count` GPUs; None if too few have that much free."""
        if count < 1 or not 0 <= min_free_bytes < 1 << 64:
            raise ValueError("count must be positive, and min_free_bytes a size")
        if count > len(self.visible):
            return None
        mask = ctypes.create_string_buffer(12 * count)
        _library.load().gfxstack_pick(self._handle, count, min_free_bytes, mask, len(mask))
        return mask.value.decode() or None

    def __reduce__(self) -> str:
        # A copy would hold a pointer that is freed with the original, or that belongs to another process.
        raise TypeError("a Host cannot be copied or pickled; its `gpus` can")


def _encoded(text: str | os.PathLike[str]) -> bytes:
    encoded = os.fsencode(text)
    if b"\0" in encoded:
        raise ValueError("embedded null byte")
    return encoded


def _number(value: int) -> int | None:
    return None if value < 0 else value


def _text(value: bytes | None) -> str | None:
    return None if value is None else value.decode()


def _gpu(record: _library.Record) -> Gpu:
    fields: dict[str, Any] = {name: _number(getattr(record, name)) for name in _library.NUMBERS}
    fields |= {name: bool(getattr(record, name)) for name in _library.FLAGS}
    fields |= {name: _text(getattr(record, name)) for name in _library.TEXTS}
    return Gpu(**fields)
