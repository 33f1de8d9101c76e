"""Images for slim to work on, and ways to look into its results."""

import base64
import csv
import hashlib
import io
import json
import os
import random

import hip
import images
from program import tool
from stacks import elf, tensile

DATA = "opt/rocm/lib/rocblas/library"
GPUS = ["gfx90a", "gfx942", "gfx1100"]
# From about this size a file has compressed chunks of its own, and a draft thins it.
LARGE = 70_000
PADDING = f'const char padding[{LARGE}] = "x";'


def large_library(*objects):
    return hip.link(*(objects or [hip.compile_hip(*GPUS)]), hip.compile_c(PADDING))


def noise(size, seed=1):
    return random.Random(seed).randbytes(size)


def rocblas():
    files = {"opt/rocm/lib/librocblas.so.5": elf("librocblas.so.5", gpus=GPUS, flags=["--build-id"])}
    for gpu in GPUS:
        files |= tensile(DATA, gpu, ["Type_HH", "Type_SS_fallback"])
    return files


def documents(folder):
    """The manifest and the configuration of a layout."""
    blob = images.Layout(folder).blob_path
    manifest = json.loads(blob(json.loads((folder / "index.json").read_text())["manifests"][0]["digest"]).read_text())
    return manifest, json.loads(blob(manifest["config"]["digest"]).read_text())


def unpacked(folder):
    """Each path that is not a folder, with its bytes or its link."""
    root = folder.with_name(folder.name + "-root")
    tool("umoci", "raw", "unpack", "--rootless", "--image", f"{folder}:latest", root)
    paths = [path for path in root.rglob("*") if path.is_symlink() or not path.is_dir()]
    return {str(p.relative_to(root)): os.readlink(p) if p.is_symlink() else p.read_bytes() for p in paths}


def record_line(name, data):
    return [
        name,
        "sha256=" + base64.urlsafe_b64encode(hashlib.sha256(data).digest()).rstrip(b"=").decode(),
        str(len(data)),
    ]


def record_of(files, own_name):
    text = io.StringIO()
    csv.writer(text).writerows([*(record_line(*each) for each in files.items()), [own_name, "", ""]])
    return text.getvalue().encode()
