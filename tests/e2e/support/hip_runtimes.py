"""Real HIP run times for the tests of `gfxstack test`, and a program to run on them."""

import json
from pathlib import Path

import debian
import hip
import pytest
from program import DEV_CACHE, tool

SOURCE = Path(__file__).with_name("hip_app.hip")


def app(*targets, major=5, flags=()):
    """The bytes of hip_app.hip with code for these targets, linked to that major version of HIP."""
    arches = [f"--offload-arch={target}" for target in targets]
    argv = [hip.CLANG, "-x", "hip", "-nogpulib", "-nogpuinc", "-O1", "-fno-exceptions", "-fPIC", "-c", *arches, *flags]
    code = hip.made(argv, SOURCE.read_text())
    names = [line.split()[-1] for line in tool("llvm-nm-19", "--undefined-only", code).splitlines() if "hip" in line]
    functions = "".join(f"void {name}(void) {{}}\n" for name in names)
    stub = hip.made(["clang-19", "-x", "c", "-shared", "-fPIC", f"-Wl,-soname,libamdhip64.so.{major}"], functions)
    return hip.made(["clang-19", code, stub]).read_bytes()


def library(*targets, major=5, needs=(), **options):
    """The bytes of a library with one kernel, which needs HIP and these further libraries."""
    names = [f"libamdhip64.so.{major}", *needs]
    stubs = [hip.made(["clang-19", "-x", "c", "-shared", f"-Wl,-soname,{name}"], "") for name in names]
    return hip.link(hip.compile_hip(*targets, **options), flags=["-shared", "-lc", *stubs])


@debian.one_at_a_time("conda")
def from_conda(*packages):
    """The prefix of an environment of conda-forge's packages."""
    prefix = DEV_CACHE / "-".join(packages).replace("=", "-")
    if not (prefix / "ready").exists():
        try:
            tool("micromamba", "create", "-q", "--yes", "--prefix", prefix, "--channel", "conda-forge", *packages)
        except AssertionError as failure:
            pytest.skip(f"{packages} cannot be had: {failure}")
        (prefix / "ready").touch()
    return prefix


def debian_root(stack):
    try:
        return debian.installed(stack)
    except debian.Unavailable as reason:
        pytest.skip(str(reason))


class Tested:
    """The JSON report of one `gfxstack test`, with the command's output as `lines`."""

    __test__ = False

    def __init__(self, gfxstack, *arguments, status=0, env=None):
        words = [str(word) for word in arguments]
        result = gfxstack("test", "--format", "json", *words, status=status, env=env, timeout=900)
        self.report = json.loads(result.stdout)
        self.lines = result.stderr.splitlines()
        self.gpu = self.report["gpus"][0]
        self.results = [gpu["result"] for gpu in self.report["gpus"]]
        self.findings = [each for each in self.report["findings"] if each["severity"] != "note"]
        self.rules = [each["rule"] for each in self.findings]

    def printed(self, kind):
        """The fields of the program's lines of that kind."""
        return [line.split("|")[1:] for line in self.lines if line.startswith(f"{kind}|")]
