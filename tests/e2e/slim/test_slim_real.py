"""Debian's ROCm 7 after slimming, loaded by its own ld.so and read by its own comgr. No kernel is launched."""

import filecmp
import hashlib
import shutil

import debian
import hip
import pytest
from program import tool
from published_wheels import WHEELS, download
from registrations import build_registrar, complaints, mispatched, registered

pytestmark = pytest.mark.slow

LIBRARIES = "usr/lib/x86_64-linux-gnu"
ISAS = {"gfx1100": "gfx1100", "gfx942": "gfx942:sramecc+:xnack-"}


@pytest.fixture(scope="module")
def root():
    try:
        return debian.installed("rocm7")
    except debian.Unavailable as reason:
        pytest.skip(str(reason))


@pytest.fixture(scope="module")
def comgr_code(root, tmp_path_factory):
    """The hash of the code that comgr finds behind each pointer that the binary registers."""
    folder = tmp_path_factory.mktemp("comgr")
    tool("dpkg-deb", "--extract", debian.download("experimental", "libamd-comgr-dev"), folder)
    comgr = next((root / LIBRARIES).glob("libamd_comgr.so.?"))
    flags = ["-DWITH_COMGR", f"-I{folder}/usr/include", comgr, "-Wl,--unresolved-symbols=ignore-in-shared-libs"]
    program, preloaded = build_registrar(folder, *flags)
    loader = [root / LIBRARIES / "ld-linux-x86-64.so.2", "--library-path", root / LIBRARIES]

    def code(path, gpu):
        argv = [program, path] if ".so" in path.name else ["--preload", preloaded, path]
        settings = {"ISA": ISAS[gpu], "STOP_AFTER": "0" if ".so" in path.name else str(len(hip.cut_bundles(path)))}
        return registered([*loader, *argv], path, lambda data: data and hashlib.sha256(data).digest(), **settings)[1]

    return code


@pytest.mark.parametrize("gpu", ISAS)
def test_every_rewritten_binary_registers_the_same_code(gfxstack, tmp_path, root, comgr_code, gpu):
    """The libraries of a folder are thinned by the plan, and those of an unknown image in its drafts."""
    if gpu == "gfx942":
        gfxstack.slim(root, "--data-only", "--output", "oci:data", gpu=gpu)
    report = gfxstack.slim("data" if gpu == "gfx942" else root, "--no-cache", "--output", "oci:thin", gpu=gpu)
    shutil.rmtree(tmp_path / "data", ignore_errors=True)
    assert [file for file in report["unchanged"] if "no code for" not in file["reason"]] == []
    tool("umoci", "raw", "unpack", "--image", f"{tmp_path}/thin:latest", tmp_path / "root")
    assert [
        line
        for line in tool("chroot", tmp_path / "root", "dpkg", "--verify").splitlines()
        if "missing" not in line or "gfx" in line
    ] == []

    pairs = [
        (root / each["path"][1:], tmp_path / "root" / each["path"][1:])
        for each in gfxstack.check("thin", status=None)["binaries"]
    ]
    pairs = [
        (fat, thin) for fat, thin in pairs if fat.suffix not in (".co", ".hsaco") and hip.section(fat, ".hip_fatbin")
    ]
    assert {"librccl", "librocblas", "librocsolver"} <= {
        fat.name.split(".")[0] for fat, thin in pairs if thin.stat().st_size < fat.stat().st_size / 2
    }
    for fat, thin in pairs:
        if filecmp.cmp(fat, thin, shallow=False):
            continue
        expected = comgr_code(fat, gpu)
        assert any(expected) and comgr_code(thin, gpu) == expected, fat
        assert complaints(thin) == complaints(fat)
        ends = [[hip.bundler_code(bundles[i], gpu) for i in (0, -1)] for bundles in map(hip.cut_bundles, (fat, thin))]
        assert ends[0] == ends[1], fat
    shutil.rmtree(tmp_path / "root")
    shutil.rmtree(tmp_path / "thin")


def test_comgr_notices_a_mispatched_library(gfxstack, tmp_path, root, comgr_code):
    fat = next((root / LIBRARIES).glob("librocrand.so.*.*"))
    gfxstack.slim(fat, "--output", fat.name)
    expected = comgr_code(fat, "gfx942")
    assert comgr_code(tmp_path / fat.name, "gfx942") == expected
    assert comgr_code(mispatched(tmp_path / fat.name), "gfx942") != expected


@pytest.mark.parametrize("name", WHEELS)
def test_a_real_wheel_keeps_its_code(gfxstack, tmp_path, name):
    path = download(name, WHEELS[name])
    assert gfxstack.slim(path, "--output", "./")["unchanged"] == []
    for wheel, folder in ((path, "fat"), (tmp_path / path.name, "thin")):
        shutil.unpack_archive(wheel, tmp_path / folder, "zip")
    rewritten = gfxstack.check(tmp_path / path.name)["binaries"]
    assert rewritten
    for each in rewritten:
        fat, thin = (hip.cut_bundles(tmp_path / folder / each["path"][1:]) for folder in ("fat", "thin"))
        assert [hip.bundler_code(bundle) for bundle in thin] == [hip.bundler_code(bundle, "gfx942") for bundle in fat]
