"""SquashFS files by mksquashfs, and SIF files by Apptainer."""

import os
import random

import hip
import images
import packages
import pytest
from kpacks import kpack_archive, kpack_library
from reports import binaries, verdicts


@pytest.fixture
def tree(tmp_path):
    noise = random.Random(1).randbytes(1_200_000)
    files = {
        "lib/libops.so": hip.library("gfx942", "gfx1100") + bytes(300_000),
        "lib/small.co": hip.bundle("gfx942", compressed=True),
        "lib64": images.Symlink("lib"),
        "one": noise,
        "same": noise,
        "empty": images.FOLDER,
        **{f"many/{number}": b"x" * number for number in range(600)},
    }
    root = images.write_tree(tmp_path / "tree", files)
    os.link(root / "lib/libops.so", root / "lib/other.so")
    return root


def answer(report):
    size = report["size"]
    return report["binaries"], report["findings"], size["live_bytes"], size["by_target"], size["duplicates"]


@pytest.mark.parametrize(
    "flags", ["-comp gzip -b 4K", "-comp zstd", "-comp xz -no-fragments", "-comp lz4", "-noI -noD -noF"]
)
def test_a_squashfs_reads_as_the_folder_that_it_was_made_of(gfxstack, tree, flags):
    path = packages.squashfs(tree, *flags.split())
    expected = gfxstack.check(tree)
    assert len(expected["binaries"]) == 2
    assert answer(gfxstack.check(path)) == answer(gfxstack.check("-", stdin=path.read_bytes())) == answer(expected)
    assert gfxstack.check(path)["scan"]["layers_cached"] == 1


def test_a_damaged_squashfs_is_refused(gfxstack, tree):
    data = packages.squashfs(tree).read_bytes()
    used, inodes, folders = (int.from_bytes(data[at : at + 8], "little") for at in (40, 64, 72))
    for length in (20, 96, used // 2, used - 1):
        assert "cut short" in gfxstack.refusal("check", "-", stdin=data[:length])
    for at in (13, 120, inodes + 20, folders + 20):
        assert "damaged" in gfxstack.refusal("check", "-", stdin=data[:at] + bytes([data[at] ^ 0xFF]) + data[at + 1 :])


def test_a_sif_has_the_labels_and_variables_of_its_image(gfxstack, tmp_path):
    files = {"pkg/lib/libops.so": kpack_library(1), "far away/ops.kpack": kpack_archive("gfx942", [0])}
    settings = {"labels": {"gfxstack.gpus": "gfx942"}, "env": {"ROCM_KPACK_PATH": "/far away/ops.kpack"}}
    path = packages.sif(tmp_path, images.layout(tmp_path / "image", files, **settings))
    data = path.read_bytes()
    for report in (gfxstack.check(path), gfxstack.check(f"sif:{path}"), gfxstack.check("-", stdin=data)):
        assert (report["artifact"]["source"], verdicts(report)) == ("sif", {"gfx942": "covered"})
        assert "/pkg/lib/libops.so" in binaries(report)
    for length in (100, 5000, len(data) - 5000):
        assert "cut short" in gfxstack.refusal("check", "-", stdin=data[:length])

    (tmp_path / "overlay").write_bytes(bytes(4096))
    partition = ["--datatype", "4", "--parttype", "4", "--partfs", "2", "--partarch", "2"]
    packages.apptainer(tmp_path, "sif", "add", *partition, path, tmp_path / "overlay")
    assert "it has an overlay" in gfxstack.refusal("check", path)
