"""Published wheels and source releases, which are downloaded once."""

import sys
import tempfile
from pathlib import Path

from program import DEV_CACHE, tool

WHEELS = {"bitsandbytes": "0.50.2", "cupy-rocm-7-0": "14.2.0", "jax-rocm7-plugin": "0.12.1"}
TAGS = ("_2_39", "_2_35", "_2_34", "_2_31", "_2_28", "_2_27", "_2_24", "_2_17", "2014")


def download(name, version, python="3.12"):
    folder = DEV_CACHE / "wheels" / python
    pattern = f"{name.replace('-', '_')}-{version}-*.whl"
    if not any(folder.glob(pattern)):
        platforms = [f"--platform=manylinux{tag}_x86_64" for tag in TAGS]
        options = ["--no-deps", "--only-binary=:all:", f"--python-version={python}", *platforms, f"--dest={folder}"]
        tool(sys.executable, "-m", "pip", "download", *options, f"{name}=={version}")
    return next(folder.glob(pattern))


def source_of(name, version):
    """The folder of a release's unpacked sdist."""
    folder = DEV_CACHE / "sdists" / f"{name.replace('-', '_')}-{version}"
    if not folder.exists():
        folder.parent.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=folder.parent) as scratch:
            options = ["--no-deps", f"--no-binary={name}", f"--dest={scratch}"]
            tool(sys.executable, "-m", "pip", "download", *options, f"{name}=={version}")
            tool("tar", "-xf", f"{folder.name}.tar.gz", cwd=scratch)
            Path(scratch, folder.name).rename(folder)
    return folder
