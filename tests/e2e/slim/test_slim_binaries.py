"""Rewritten libraries and programs, against clang-offload-bundler, the real loader and readelf."""

import hashlib
import os
import random
import shutil
import struct

import hip
import images
import packages
import pytest
from linked_libraries import LINKS, TARGETS
from program import tool
from registrations import complaints, mispatched, registered
from reports import binaries


def loaded_code(registrar, path, wanted, is_library=True):
    argv = [registrar[0], path] if is_library else [path]
    output, code = registered(argv, path.name, lambda bundle: hip.bundler_code(bundle, wanted))
    assert output == "hello from behind the cut\n"
    return code


def addresses(path):
    return [line for line in tool("nm", path).splitlines() if "__hip_fatbin" not in line]


@pytest.mark.parametrize("kind", LINKS)
def test_every_wrapper_leads_to_the_same_code(gfxstack, tmp_path, registrar, linked, kind):
    fat, thin, is_library = linked(LINKS[kind]), tmp_path / "thin", "-shared" in LINKS[kind]
    report = gfxstack.slim(fat, "--output", thin, gpu="gfx90a")
    assert report["unchanged"] == []
    assert report["savings"][0]["bytes"] == fat.stat().st_size - thin.stat().st_size >= 2 * 4 * 4096

    expected = loaded_code(registrar, fat, "gfx90a", is_library)
    assert [sorted(each) for each in expected] == [TARGETS[:2]] * 3
    assert loaded_code(registrar, thin, "gfx", is_library) == expected
    assert [bundle[:8] for bundle in hip.cut_bundles(thin)] == [bundle[:8] for bundle in hip.cut_bundles(fat)]
    assert (addresses(thin), complaints(thin)) == (addresses(fat), complaints(fat))

    tool("strip", thin)
    assert loaded_code(registrar, thin, "gfx", is_library) == expected


@pytest.mark.parametrize("kind", ["ld", "ld-relr"])
def test_the_proof_fails_on_a_mispatched_library(gfxstack, tmp_path, registrar, linked, kind):
    fat = linked(LINKS[kind])
    gfxstack.slim(fat, "--output", "thin")
    assert loaded_code(registrar, mispatched(tmp_path / "thin"), "gfx942") != loaded_code(registrar, fat, "gfx942")


def assembled(tmp_path, bundles, more=""):
    """As -fgpu-rdc links: each bundle under an exported symbol, which a relocation names."""
    source = more + "\n"
    for i, bundle in enumerate(bundles):
        (tmp_path / f"{i}.hipfb").write_bytes(bundle)
        source += f"""
            .section .hip_fatbin, "a"; .balign 4096; .globl __hip_fatbin_{i}; .type __hip_fatbin_{i}, @object
            __hip_fatbin_{i}: .incbin "{i}.hipfb"; .size __hip_fatbin_{i}, {len(bundle)}
            .section .hipFatBinSegment, "aw"; .balign 8; w{i}: .long 0x48495046, 1; .quad __hip_fatbin_{i}, 0
            .text; c{i}: lea w{i}(%rip), %rdi; jmp __hipRegisterFatBinary@PLT
            .section .init_array, "aw"; .balign 8; .quad c{i}
        """
    (tmp_path / "bundles.s").write_text(source)
    tool("as", "--noexecstack", "bundles.s", "-o", "bundles.o", cwd=tmp_path)
    return tmp_path / "bundles.o"


@pytest.mark.parametrize("kind", ["ld", "lld"])
def test_symbols_and_every_compression_follow(gfxstack, tmp_path, registrar, linked, kind):
    plain = hip.bundle(*TARGETS)
    bundles = [plain, hip.recompressed(plain, 3), hip.recompressed(plain, 2, "zlib"), hip.bundle("gfx906", "gfx1030")]
    fat, thin = linked(LINKS[kind], assembled(tmp_path, bundles)), tmp_path / "thin"
    gfxstack.slim(fat, "--output", thin)
    assert loaded_code(registrar, thin, "gfx942") == loaded_code(registrar, fat, "gfx942")
    assert [len(targets) for targets in hip.bundler_targets(thin)] == [1] * 4

    cut = hip.cut_bundles(thin)
    assert [bundle[:8] for bundle in cut] == [bundle[:8] for bundle in bundles]
    assert cut[1][16:32] == struct.pack("<Q", len(cut[0])) + hashlib.md5(cut[0]).digest()[:8]
    sizes = [int(line.split()[1], 16) for line in tool("nm", "-DS", thin).splitlines() if "__hip_fatbin" in line]
    assert sizes == [len(bundle) for bundle in cut]


@pytest.mark.parametrize(
    ("more", "version", "trailer", "reason"),
    [
        ("", 2, b"", None),
        ("", 2, b"a signature", "data after its last section"),
        ("", 1, b"", "of version 1"),
        (".data; .quad __hip_fatbin_0 + 64", 2, b"", "other than a wrapper"),
        ('.section .hip_fatbin, "a"; .incbin "0.hipfb"', 2, b"", "no wrapper points to"),
    ],
)
def test_what_is_not_understood_is_copied(gfxstack, tmp_path, linked, more, version, trailer, reason):
    bundles = [hip.recompressed(hip.bundle(*TARGETS), version)]
    fat = linked(LINKS["ld"], assembled(tmp_path, bundles, more))
    fat.write_bytes(fat.read_bytes() + trailer)
    report = gfxstack.slim(fat, "--output", "thin")
    assert ((tmp_path / "thin").read_bytes() == fat.read_bytes()) == bool(reason)
    assert [reason in file["reason"] for file in report["unchanged"]] == [True] * bool(reason)
    assert bool(report["savings"]) != bool(reason)


def swollen(bundle):
    """With noise after its last code object, so that it is too large to be held while it is thinned."""
    noise, row = random.Random(1).randbytes(17 << 20), 32
    for _ in range(struct.unpack_from("<Q", bundle, 24)[0] - 1):
        row += 24 + struct.unpack_from("<Q", bundle, row + 16)[0]
    size = struct.unpack_from("<Q", bundle, row + 8)[0] + len(noise)
    return bundle[: row + 8] + struct.pack("<Q", size) + bundle[row + 16 :] + noise


@pytest.mark.slow
@pytest.mark.parametrize("container", ["image", "wheel"])
def test_large_libraries_are_thinned_as_they_go_by(gfxstack, tmp_path, registrar, linked, container):
    """One that turns out to be signed has gone by then, and its layer is read again."""
    loses, stays = swollen(hip.bundle("gfx942", "gfx1100")), swollen(hip.bundle("gfx1100"))
    bundles = [loses, hip.recompressed(loses, 3), hip.recompressed(stays, 3)]
    fat = linked(LINKS["ld"], assembled(tmp_path, bundles)).read_bytes()
    files = {"a/before.so": fat, "a/signed.so": fat + b"a signature", "a/text": b"x", "a/z.so": fat}
    if container == "image":
        images.layout(tmp_path / "in", files)
        report = gfxstack.slim("in", "--output", "oci:out")
        tool("umoci", "raw", "unpack", "--rootless", "--image", "out:latest", "root", cwd=tmp_path)
    else:
        files["a-1.dist-info/METADATA"] = b"Name: a\nVersion: 1\n"
        (tmp_path / "a-1-py3-none-any.whl").write_bytes(packages.zipped(files))
        report = gfxstack.slim("a-1-py3-none-any.whl", "--output", "out.whl")
        shutil.unpack_archive(tmp_path / "out.whl", tmp_path / "root", "zip")
    after = {name: (tmp_path / "root" / name).read_bytes() for name in files}
    assert [name for name in files if after[name] != files[name]] == ["a/before.so", "a/z.so"]
    assert [file["path"].rpartition("/")[2] for file in report["unchanged"]] == ["signed.so"]
    assert sum(saving["bytes"] for saving in report["savings"]) == 2 * (len(fat) - len(after["a/z.so"]))
    thin = tmp_path / "root/a/z.so"
    assert hip.bundler_targets(thin) == [["gfx942"], ["gfx942"], ["gfx1100"]]
    assert loaded_code(registrar, thin, "gfx942") == loaded_code(registrar, tmp_path / "fat", "gfx942")


def relabelled(bundle, old, new):
    """This clang writes no SPIR-V for HIP, so an entry gets that name and magic."""
    data, old_id = bytearray(bundle), b"hipv4-amdgcn-amd-amdhsa--" + old
    row = data.index(old_id)
    data[row : row + len(old_id)] = new.rjust(len(old_id), b"-")
    (offset,) = struct.unpack_from("<Q", data, row - 24)
    data[offset : offset + 4] = b"\x03\x02\x23\x07"
    return bytes(data)


@pytest.mark.parametrize(
    ("gpu", "kept"),
    [
        ("gfx942", ["gfx942"]),
        ("gfx90a", ["amdgcnspirv", "gfx90a:xnack-"]),
        ("gfx1101", ["amdgcnspirv", "gfx11-generic"]),
        ("gfx942,gfx1030", ["gfx1030", "gfx942"]),
    ],
)
def test_what_hip_could_select_stays(gfxstack, tmp_path, gpu, kept):
    flags = ["--cuda-device-only", "--gpu-bundle-output", "-mcode-object-version=6"]
    bundle = hip.compile_hip("gfx906", "gfx90a:xnack-", "gfx942", "gfx1030", "gfx11-generic", flags=flags).read_bytes()
    (tmp_path / "fat.co").write_bytes(relabelled(bundle, b"gfx906", b"amdgcnspirv"))
    gfxstack.slim("fat.co", "--output", "thin.co", gpu=gpu)
    assert binaries(gfxstack.check("thin.co")) == {"thin.co": kept}


def test_the_input_cannot_be_the_output(gfxstack, tmp_path):
    (tmp_path / "fat").write_bytes(hip.library(*TARGETS))
    os.link(tmp_path / "fat", tmp_path / "same")
    for output in ("fat", "./", "same"):
        assert "would change the input" in gfxstack.refusal("slim", "fat", "--gpu", "gfx942", "--output", output)
