"""What a binary hands to HIP when the real loader starts it. registrar.c does the work."""

import os
import struct
import tempfile
from pathlib import Path

import hip
from program import tool

SOURCE = Path(__file__).with_name("registrar.c")


def build_registrar(folder, *flags):
    """The program, and the same as a library to preload."""
    tool("cc", SOURCE, "-rdynamic", "-o", folder / "registrar", *flags)
    tool("cc", SOURCE, "-shared", "-fPIC", "-o", folder / "registrar.so", *flags)
    return folder / "registrar", folder / "registrar.so"


def registered(argv, owner, use=bytes, **variables):
    """The command's output, and `use` of what each wrapper of `owner` led to."""
    with tempfile.TemporaryDirectory() as out:
        output = tool(*argv, env={**os.environ, "OUT": out, "OWNER": str(owner), **variables})
        return output, [use(path.read_bytes()) for path in sorted(Path(out).iterdir())]


def mispatched(path):
    """A copy in which the last wrapper points to the first one's bundle, in place and in any relocation."""
    data = bytearray(path.read_bytes())
    offset, size = hip.section(path, ".hipFatBinSegment")
    first, last = (struct.unpack_from("<Q", data, at + 8)[0] for at in (offset, offset + size - 24))
    assert 0 != first != last
    struct.pack_into("<Q", data, offset + size - 16, first)
    relative = 8
    copy = path.with_name("mispatched-" + path.name)
    copy.write_bytes(data.replace(struct.pack("<QQ", relative, last), struct.pack("<QQ", relative, first)))
    return copy


def complaints(path):
    """The warnings and errors of GNU's readelf."""
    text = tool("sh", "-c", 'readelf --all --wide "$1" 2>&1 >/dev/null', "sh", path)
    return text.replace(str(path), "")
