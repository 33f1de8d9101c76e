"""Libraries with GPU code from each linker, and a program that registers their bundles as HIP would."""

import hip
import pytest
from program import tool
from registrations import build_registrar

TARGETS = ["gfx90a:xnack+", "gfx90a:xnack-", "gfx906", "gfx942", "gfx1030", "gfx1100"]
HOST = """
int puts(const char*);
static const char text[70000] = "hello from behind the cut";
static const char* pointer = text;
const char* greeting(void) { return pointer; }
int main(void) { return puts(greeting()) < 0; }
"""
RELR = "-Wl,-z,pack-relative-relocs"
LINKS = {
    "ld": ["-shared", "-fuse-ld=bfd"],
    "ld-relr": ["-shared", "-fuse-ld=bfd", RELR],
    "ld-one-segment": ["-shared", "-fuse-ld=bfd", "-Wl,-z,noseparate-code"],
    "gold": ["-shared", "-fuse-ld=gold"],
    "lld": ["-shared", "-fuse-ld=lld"],
    "lld-relr": ["-shared", "-fuse-ld=lld", RELR],
    "lld-no-note": [
        "-shared",
        "-fuse-ld=lld",
        "-Wl,--build-id=none",
        "-nostartfiles",
        "-Wl,--defsym=__dso_handle=main",
    ],
    "pie": ["-pie", "-fuse-ld=bfd"],
    "pie-lld": ["-pie", "-fuse-ld=lld"],
    "fixed-address": ["-no-pie", "-fuse-ld=bfd"],
}


@pytest.fixture(scope="module")
def registrar(tmp_path_factory):
    return build_registrar(tmp_path_factory.mktemp("registrar"))


@pytest.fixture
def linked(tmp_path, registrar):
    """Links three bundles, the second compressed, or else the given objects."""

    def link(flags, *objects):
        kernels = [hip.KERNEL.replace("3", str(number)) for number in (3, 5, 7)]
        objects = objects or [
            hip.compile_hip(*TARGETS, name=f"k{i}", kernel=kernel, flags=["--offload-compress"] * (i == 1))
            for i, kernel in enumerate(kernels)
        ]
        run_time = [] if "-shared" in flags else [registrar[1]]
        tool("clang-19", *objects, hip.compile_c(HOST), *run_time, *flags, "-o", tmp_path / "fat")
        return tmp_path / "fat"

    return link
