"""The stand-in driver's structures against the headers of Linux and libdrm."""

from pathlib import Path

from hip_runtimes import from_conda
from program import ROOT, tool


def test_the_layouts_are_the_kernels(tmp_path):
    (tmp_path / "drm").symlink_to(from_conda("hip-runtime-amd=6.3.3") / "include/libdrm")
    folders = ["-I", ROOT / "src", "-isystem", tmp_path]
    source = Path(__file__).with_name("kernel_abi_check.cpp")
    assert tool("clang++-19", "-std=c++20", "-fsyntax-only", *folders, source) == ""
