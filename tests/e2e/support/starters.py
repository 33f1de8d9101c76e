"""Turns what `init` writes for a Python server into a spec that builds here. ROCm's wheels are always stand-ins."""

import re
import tempfile
import tomllib
import zipfile
from pathlib import Path

import hip
import published_wheels
import stacks
import stand_ins
import torch_wheels
from git_repositories import python_project
from indexes import normalized, wheel
from packaging.requirements import Requirement
from program import ROOT, tool
from rehearsals import dump

STARTERS = ["comfyui", "jax", "sglang", "vllm"]
REQUIREMENTS = tomllib.loads(Path(__file__).with_name("serving_requirements.toml").read_text())
GPU = "gfx942"
GPUS_OF_INDEX = [GPU, "gfx1100"]
RELEASES = {"10.1.0": ("2.12.0", "2.14.0"), "10.2.0": ("2.15.0",)}
# It is on the general index, to be taken by mistake.
CUDA_VLLM = wheel("vllm", "0.36.0", requires=["nvidia-cublas"], tag=torch_wheels.TAG)


def empty_wheels(lines):
    """For each requirement, wheels with no files, of which one meets it."""
    for wanted in map(Requirement, lines):
        if normalized(wanted.name) not in ("sglang", "torch", "torchvision", "torchaudio"):
            for version in {"0.1", "9999", *(each.version.removesuffix(".*") for each in wanted.specifier)}:
                yield wheel(wanted.name, version, files={})


def rocm_for_jax(version):
    """ROCm's core wheel with empty libraries that have the names and the symbols which JAX's real plugin asks for."""
    names, symbols = set(), set()
    with tempfile.TemporaryDirectory() as folder:
        for part in ("plugin", "pjrt"):
            with zipfile.ZipFile(published_wheels.download(f"jax-rocm10-{part}", version, "3.13")) as archive:
                archive.extractall(folder)
        for library in Path(folder).rglob("*.so"):
            listing = tool("readelf", "--wide", "--dynamic", "--dyn-syms", library)
            names |= set(re.findall(r"library: \[(lib(?:MIOpen|amd|hip|hsa|rccl|roc).*)\]", listing))
            symbols |= set(
                re.findall(r"(?i) UND (_*(?:amd|drm|hip|hsa|mbind|miopen|nccl|numa|roc|_Z\w*hipblas)\w*)", listing)
            )
    files = {f"lib/{name}": stacks.elf(name, defines=sorted(symbols)) for name in names if "librocblas" not in name}
    files |= stacks.tensile("lib/hipblaslt/library", GPU) | {".info/version": "10.1.0\n"}
    contents = {f"_rocm_sdk_core/{path}": content for path, content in files.items()}
    return wheel("rocm-sdk-core", "10.1.0", contents, tag=torch_wheels.AMD_TAG)


class Starter:
    """With `real_packages`, the general index is the real one; otherwise it has empty wheels."""

    def __init__(self, name, gfxstack, git_server, index, real_packages=False):
        gfxstack("init", "--stack", name, "--gpu", GPU)
        self.git_server, self.index, self.real_packages = git_server, index, real_packages
        self.spec = tomllib.loads((gfxstack.folder / "gfxstack.toml").read_text())
        self.rocm = index(torch_wheels.amd_multi_arch(GPUS_OF_INDEX, RELEASES), path="/rocm/whl-next")
        # No registry is at hand for Ubuntu.
        self.spec |= {"name": name, "base": {"debian": "trixie"}}
        self.spec.setdefault("rocm", {})["mirror"] = self.rocm.origin
        self.spec["python"].pop("version", None)
        lines = getattr(self, f"_replace_{name}")()
        if not real_packages:
            wheels = [*empty_wheels([*lines, "setuptools>=70.2.0"]), *torch_wheels.third_party()]
            self.spec["python"]["index"] = index([*wheels, *torch_wheels.cuda_family("2.15.0"), CUDA_VLLM]).url
        dump(gfxstack.folder / "gfxstack.toml", self.spec)

    def _serve(self, name, files):
        component = self.spec["components"][name]
        repository = self.git_server.repository(name, files)
        component["git"] = repository.url
        if "ref" in component:
            repository.tag(component["ref"])

    def _replace_jax(self):
        packages = self.spec["python"]["packages"]
        if self.real_packages:
            self.rocm.add(rocm_for_jax(packages[0].removeprefix("jax==")))
        return packages

    def _replace_comfyui(self):
        main = "import av, comfyui_frontend_package, safetensors, sqlalchemy, torch\n"
        self._serve("comfyui", {"requirements.txt": "\n".join(REQUIREMENTS["comfyui"]), "main.py": main})
        return [*REQUIREMENTS["comfyui"], "pip"]

    def _replace_vllm(self):
        """Like the real wheel, it requires the device wheels of every GPU."""
        family = ["torch==2.14.0+rocm10.1.0", "torchvision", *(f"rocm-sdk-device-{gpu}" for gpu in GPUS_OF_INDEX)]
        files = {"vllm/__init__.py": "def main():\n    pass\n", "vllm/_rocm_C.so": hip.library(*GPUS_OF_INDEX)}
        requires, scripts = [*REQUIREMENTS["vllm"], *family], {"vllm": "vllm:main"}
        own = wheel("vllm", "0.36.0+rocm101", files, requires, torch_wheels.TAG, scripts)
        self.spec["python"]["extra_indexes"] = [self.index([own]).url]
        return REQUIREMENTS["vllm"]

    def _replace_sglang(self):
        """The stand-in of ROCm has no compiler, so the kernels come finished."""
        listed = REQUIREMENTS["sglang"]
        project = python_project("sglang", "1.0.1", listed["dependencies"], listed["extras"])
        project["pyproject_other.toml"] = project.pop("pyproject.toml")
        self._serve("sglang", {f"python/{path}": content for path, content in project.items()})

        kernel = stand_ins.Wheel("sglang-kernel", "sgl_kernel", files={"sgl_kernel/ops.so": hip.library(GPU)}).tree([])
        kernel["setup_rocm.py"] = kernel["setup.py"]
        kernel["pyproject_rocm.toml"] = f'[project]\nname = "sglang-kernel"\nversion = "{stand_ins.VERSION}"\n'
        self._serve("sglang-kernel", {f"python/sglang/kernels/aot/{path}": each for path, each in kernel.items()})

        catalogue = tomllib.loads((ROOT / "data/components.toml").read_text())
        of_aiter = catalogue["aiter"]["metadata"]["requires"]
        aiter = stand_ins.Wheel("amd-aiter", "aiter", version_variable="SETUPTOOLS_SCM_PRETEND_VERSION")
        self._serve("aiter", aiter.tree(of_aiter))
        for_building = [line for name in self.spec["components"] for line in catalogue[name]["build_requires"]]
        extras = [line for lines in listed["extras"].values() for line in lines]
        return [*listed["dependencies"], *extras, *of_aiter, *for_building]
