"""Runs each libFuzzer target briefly from real seeds. FUZZ_SECONDS=600 makes it a long run."""

import json
import os
import struct
import subprocess
from pathlib import Path

import hip
import images
import models
import packages
import pytest
import recipes
import stacks
from kpacks import kpack_archive, kpack_library
from program import EXECUTABLE, ROOT, tool


def binary_seeds(scratch):
    tool("ar", "rc", scratch / "lib.a", hip.compile_hip("gfx942", flags=["-fgpu-rdc"]))
    return [
        hip.library("gfx942", "gfx1100"),
        hip.library("gfx942", compressed=True),
        hip.bundle("gfx90a:xnack+"),
        hip.recompressed(hip.bundle("gfx942"), 1, "zlib"),
        hip.recompressed(hip.bundle("gfx942"), 3),
        hip.code_object("gfx942"),
        hip.compile_hip("gfx942", flags=["-fgpu-rdc", "--offload-new-driver"]).read_bytes(),
        (scratch / "lib.a").read_bytes(),
        kpack_library(2),
        stacks.elf("a.so", [("b.so", "B_1")], uses=["_ZN3c101aEv"], versions=["A_1"], flags=stacks.runpath("$ORIGIN")),
        kpack_archive("gfx942", [0, 1]),
    ]


def metadata_seeds(_scratch):
    return [
        b"status\nPackage: a\nStatus: install ok installed\nVersion: 1:2-3\n\nPackage: b\n",
        b"a:amd64.list\n/.\n/usr\n",
        b"ld.so.cache\n" + Path("/etc/ld.so.cache").read_bytes()[:48] + bytes(100),
        b"passwd\napp:x:1000:1000::/home/app:/bin/sh\n",
        b"version.py\n__version__ = '2.9'\nhip: Optional[str] = None\n",
        b"__editable___a_finder.py\nMAPPING = {'a': '/src/a'}\n",
        b"a.aks2\n" + stacks.aks2("gfx942"),
        *(name[1:].encode() + b"\n" + data for name, data in stacks.tensile("", "gfx942").items()),
        b"METADATA\nName: a\nVersion: 1\nRequires-Dist: b (>=1) ; extra == 'c'\n\ntext",
        b'RECORD\n"a,b",sha256=x,1\nc.py,,\n',
        b"a-1-h0.json\n" + json.dumps({"name": "a", "version": "1", "files": ["lib/a"]}).encode(),
    ]


def artifact_seeds(scratch):
    files = {
        "lib/a_gfx942.co": hip.bundle("gfx942", compressed=True),
        "l": images.Symlink("lib"),
        "h": images.HardLink("l"),
    }
    stack = stacks.base() | stacks.torch(requires=["triton==3.5; python_version<'4'"]) | stacks.triton()
    image = images.layout(scratch / "image", files, {"l/.wh..wh..opq": b""}, env={"A": "b"})
    for transport in ("oci-archive", "docker-archive"):
        images.convert(image, f"{transport}:{scratch / transport}")
    return [
        images.tar(files),
        images.tar(stack),
        (scratch / "oci-archive").read_bytes(),
        (scratch / "docker-archive").read_bytes(),
    ]


def rpm_seeds(scratch):
    package = packages.rpm(scratch, {"lib/a": b"a", "b": images.Symlink("lib")}, "w.ufdio")
    databases = packages.rpm_databases(scratch, package)
    return [package, *databases.values(), databases["Packages.db"][4096 + 16 :]]


def sif_seeds(scratch):
    files = {"a/b": b"b" * 9000, "c": images.Symlink("a"), ".singularity.d/labels.json": b'{"a": "b"}'}
    # Uncompressed, so that a mutation reaches the structures.
    root = packages.squashfs(images.write_tree(scratch / "root", files), "-noI", "-noD", "-noF", "-nopad", "-b", "4K")
    header = struct.pack("<32s56sQQ24x", b"", b"SIF_MAGIC", 1, 128)
    partition = struct.pack("<IB12xQQ168xII376x", 0x4004, 1, 128 + 585, root.stat().st_size, 1, 2)
    script = b'export A="${A:-"b"}" C=\'d\'\nif a; then\nB=$A\nfi'
    return [root.read_bytes(), header + partition + root.read_bytes(), script]


def reference_seeds(_scratch):
    return [b"a", b"[::1]:5000/a/b__c:1.0", b"hub.example/a@sha256:" + b"a" * 64]


def challenge_seeds(_scratch):
    return [b'Bearer realm="https://auth.example:8443/t?a=b",scope="a,\\"b", Basic realm=http://[::1]']


def lock_seeds(_scratch):
    lock = f"""schema = 1
        [default]
        inputs = "sha256:{"0" * 64}"
        base = {{ debian = "trixie", manager = "apt" }}
        rocm.from = "base"
        python = {{ version = "3.12", prefix = "/opt/venv", interpreter = "conda", torch_from = "index" }}
        packages.a = {{ version = "1+b", index = "torch", sha256 = ["{"1" * 64}"] }}
        components.b = {{ git = "https://git.test/b", commit = "{"2" * 40}", requires = ["a; extra == 'c'"] }}
    """
    page = b'<a href="../a-1%2Brocm-cp312-abi3-manylinux_2_28_x86_64.whl#sha256=0">a</a>'
    return [lock.encode(), page, b'machine a login b password "c\\" d" # e', b"git+https://a:${B}@c.test:1/d@e"]


def host_seeds(_scratch):
    return [
        b"cpu_cores_count 0\nsimd_count 416\nMemAvailable:  12 kB\n744C,\tC8,\tAMD Radeon\n",
        b'"0x1, GPU-ab2,,-1"',
        b"9.0.10",
        b"1.5GiB",
        b"0-15,64-79",
        b"0, GPU-1, 00000000:1E:00.0, 81559, [N/A], NVIDIA H100\n",
        b'warning\n{"gpu_data": [{"gpu": 0, "bdf": "0000:0b:00.0", "vram": {"size": {"value": 1, "unit": "MB"}}}]}',
        b'{"card0": {"VRAM Total Memory (B)": "9", "VRAM Total Used Memory (B)": "1", "GPU ID": "0x738c"}}',
    ]


def recipe_seeds(_scratch):
    cases = [case.text.encode() for case in recipes.CASES]
    return [*cases, recipes.TRICKY_SYNTAX.encode(), "\n".join(recipes.HISTORY).encode()]


def thinning_seeds(_scratch):
    objects = [
        hip.compile_hip("gfx942", "gfx1100", name=name, flags=flags)
        for name, flags in (("a", []), ("b", ["--offload-compress"]))
    ]
    packed = ["-shared", "-Wl,-z,pack-relative-relocs"]
    return [hip.link(*objects), hip.link(*objects, flags=packed), hip.recompressed(hip.bundle("gfx942", "gfx1100"), 3)]


def model_seeds(_scratch):
    configs = [json.dumps(models.small(kind)).encode() for kind in models.SMALL | models.COMPOSED]
    index = b'{"weight_map": {"a": "model-00001-of-00002.safetensors"}}'
    return [*configs, index, models.safetensors({"a": [2, 3]}), models.gguf("gemma3", sliding=16), b"a/b@c:Q4_K_M"]


SEEDS = {
    "model": model_seeds,
    "thinning": thinning_seeds,
    "recipe": recipe_seeds,
    "host": host_seeds,
    "lock": lock_seeds,
    "challenge": challenge_seeds,
    "reference": reference_seeds,
    "rpm": rpm_seeds,
    "sif": sif_seeds,
    "artifact": artifact_seeds,
    "binary": binary_seeds,
    "metadata": metadata_seeds,
}


@pytest.mark.parametrize(
    "name", sorted(p.name.removesuffix("_fuzzer.cpp") for p in ROOT.glob("tests/fuzz/*_fuzzer.cpp"))
)
def test_fuzzer(name, tmp_path):
    fuzzer = EXECUTABLE.with_name(f"{name}_fuzzer")
    if not fuzzer.exists():
        pytest.skip("the fuzzers are built by the dev preset only")
    corpus = images.write_tree(tmp_path / "corpus", {str(i): seed for i, seed in enumerate(SEEDS[name](tmp_path))})
    limits = [f"-max_total_time={os.environ.get('FUZZ_SECONDS', '3')}", "-timeout=25", "-seed=1"]
    result = subprocess.run([fuzzer, corpus, *limits], cwd=tmp_path, capture_output=True, check=False)
    assert result.returncode == 0, result.stderr.decode(errors="replace")[-5000:]
