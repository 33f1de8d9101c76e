"""Specs with Python, and the loopback indexes that they lock against."""

import json
import tomllib

import pytest
import torch_wheels
from indexes import wheel
from program import require

GPUS = ["gfx942", "gfx1100"]


class Stack:
    """A folder with a spec, a general index that has CUDA's torch, and a ROCm index as pytorch.org's."""

    def __init__(self, gfxstack, index):
        self.gfxstack, self.folder = gfxstack, gfxstack.folder
        tuner = wheel("tuner", "1.0", requires=["torch<2.12", "triton>=3", "requests"])
        self.general = index([*torch_wheels.cuda_family(), *torch_wheels.third_party(), tuner])
        self.rocm = index(torch_wheels.pytorch_org(GPUS), path="/whl/rocm7.2")

    def write(self, packages, python="", rest="", gpus=GPUS, top='base.debian = "trixie"', torch_index=None):
        torch_index = self.rocm.url if torch_index is None else torch_index
        lines = ["schema = 1", 'name = "test"', f"gpus = {json.dumps(gpus)}", top, "[python]"]
        lines += [f"packages = {json.dumps(packages)}", f'index = "{self.general.url_with_login}"']
        lines += [f'torch_index = "{torch_index}"'] if torch_index else []
        (self.folder / "gfxstack.toml").write_text("\n".join([*lines, python, rest, ""]))

    @property
    def text(self):
        return (self.folder / "gfxstack.lock").read_text()

    def lock(self, *arguments, **options):
        """The version of each package."""
        self.result = self.gfxstack("lock", *arguments, **options)
        self.pins = tomllib.loads(self.text).get("default", {})
        return {name: entry.get("version") for name, entry in self.pins.get("packages", {}).items()}


@pytest.fixture
def stack(gfxstack, index):
    require("uv")
    for name in ("UV_DEFAULT_INDEX", "UV_INDEX_URL", "PIP_INDEX_URL"):
        gfxstack.environment.pop(name, None)
    gfxstack.environment["NETRC"] = str(gfxstack.folder / "netrc")
    return Stack(gfxstack, index)
