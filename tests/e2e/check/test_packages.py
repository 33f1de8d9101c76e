"""Wheels, conda packages, .deb and .rpm files, and the databases of installed rpms."""

import random

import hip
import images
import packages
import pytest
from kpacks import kpack_archive, kpack_library
from reports import binaries, only, problems, verdicts

FORMS = {
    "wheel": lambda scratch, files: packages.wheel(files),
    "conda": lambda scratch, files: packages.conda(files),
    "conda bz2": lambda scratch, files: packages.conda(files, old_form=True),
    "deb xz": packages.deb,
    "deb zstd": lambda scratch, files: packages.deb(scratch, files, "zstd"),
    "deb gzip": lambda scratch, files: packages.deb(scratch, files, "gzip"),
    "rpm zstd": packages.rpm,
    "rpm xz": lambda scratch, files: packages.rpm(scratch, files, "w1.xzdio"),
    "rpm plain": lambda scratch, files: packages.rpm(scratch, files, "w.ufdio"),
}


@pytest.fixture
def files():
    noise = random.Random(1).randbytes(300_000)
    return {"a/libgrün.so": hip.library("gfx942"), "noise": noise, "z/libz.so": hip.library("gfx942", "gfx1100")}


@pytest.mark.parametrize("form", FORMS)
def test_a_package_from_a_file_the_cache_and_a_pipe(gfxstack, tmp_path, files, form):
    data = FORMS[form](tmp_path, files)
    (tmp_path / "file").write_bytes(data)
    reports = [gfxstack.check("file"), gfxstack.check("file"), gfxstack.check("-", stdin=data, env={"LC_ALL": "C"})]
    assert [report["scan"]["layers_cached"] for report in reports] == [0, 1, 0]
    for report in reports:
        assert report["artifact"]["source"] == form.split()[0]
        assert binaries(report) == {
            "/a/libgr\N{LATIN SMALL LETTER U WITH DIAERESIS}n.so": ["gfx942"],
            "/z/libz.so": ["gfx1100", "gfx942"],
        }
        assert [(row["name"], row["version"][:3], row["files"]) for row in report["matrix"]] == [("ops", "1.2", 2)]


@pytest.mark.parametrize("form", FORMS)
def test_a_package_that_is_cut_or_damaged_is_refused(gfxstack, tmp_path, files, form):
    data = FORMS[form](tmp_path, files)
    middle = len(data) // 2
    flipped = data[:middle] + bytes([data[middle] ^ 1]) + data[middle + 1 :]
    for damaged in (data[:30], data[:200], data[:middle], data[:-9], flipped):
        (tmp_path / "file").write_bytes(damaged)
        assert gfxstack.refusal("check", "file").startswith("error: file: ")


def test_a_deb_that_ends_between_members_is_refused(gfxstack, tmp_path, files):
    data = packages.deb(tmp_path, files)
    assert "cut short" in gfxstack.refusal("check", "-", stdin=data[: data.index(b"data.tar")])


def test_an_altered_rpm_header_is_refused(gfxstack, tmp_path, files):
    data = packages.rpm(tmp_path, files).replace(b"libz.so", b"liby.so", 1)
    assert "header does not match its digest" in gfxstack.refusal("check", "-", stdin=data)


def test_an_absurd_name_in_an_rpm_is_refused(gfxstack, tmp_path, files):
    data = packages.rpm(tmp_path, files, "w.ufdio")
    name_size = data.index(b"070701") + 94
    damaged = data[:name_size] + b"f" * 8 + data[name_size + 8 :]
    assert "payload is damaged" in gfxstack.refusal("check", "-", stdin=damaged)


def test_every_hard_link_in_an_rpm_leads_to_the_content(gfxstack, tmp_path):
    library = hip.library("gfx942")
    (tmp_path / "a.rpm").write_bytes(packages.rpm(tmp_path, {"l/a": library}, commands="ln l/a l/b; ln l/a l/c"))
    (tmp_path / "over.tar").write_bytes(images.tar({"l/a": b"", "l/c": b""}))
    assert gfxstack.check("a.rpm")["size"]["live_bytes"] == len(library)
    assert binaries(gfxstack.check("a.rpm", "over.tar")) == {"/l/b": ["gfx942"]}


def test_a_device_wheel_merges_with_its_host_wheel(gfxstack, tmp_path):
    (tmp_path / "host.whl").write_bytes(packages.wheel({"ops-1.2.data/purelib/pkg/lib/libops.so": kpack_library(1)}))
    kernels = {"gpu-1.2.data/platlib/pkg/.kpack/ops_gfx942.kpack": kpack_archive("gfx942", [0])}
    (tmp_path / "device.whl").write_bytes(packages.wheel(kernels, "gpu"))
    assert verdicts(gfxstack.check("host.whl", "--gpu", "gfx942", status=1)) == {"gfx942": "missing"}
    report = gfxstack.check("host.whl", "device.whl", "--gpu", "gfx942")
    assert verdicts(report) == {"gfx942": "covered"} and "/pkg/lib/libops.so" in binaries(report)


def test_what_conda_does_not_install_is_not_judged(gfxstack):
    data = packages.conda({"info/recipe/old.so": hip.library("gfx803"), "lib/a.so": hip.library("gfx942")}, True)
    assert binaries(gfxstack.check("-", stdin=data)) == {"/lib/a.so": ["gfx942"]}


@pytest.mark.parametrize("name", ["rpmdb.sqlite", "Packages.db", "Packages"])
def test_an_rpm_database_gives_files_their_package(gfxstack, tmp_path, name):
    installed = {"lib64/libops.so": hip.library("gfx942")}
    database = packages.rpm_databases(tmp_path, packages.rpm(tmp_path, installed))[name]
    tree = {
        "lib64": images.Symlink("usr/lib64"),
        "usr/lib64/libops.so": hip.library("gfx942"),
        "usr/lib64/libmine.so": hip.library("gfx942"),
        f"var/lib/rpm/{name}": database,
    }
    for artifact in (images.layout(tmp_path / "image", tree).path, images.write_tree(tmp_path / "tree", tree)):
        report = gfxstack.check(artifact)
        owners = {binary["path"]: binary["package"] for binary in report["binaries"]}
        assert owners == {"/usr/lib64/libops.so": "ops", "/usr/lib64/libmine.so": None}
        assert "1.2" in [row["version"] for row in report["matrix"]] and problems(report) == []

    (tmp_path / "tree/var/lib/rpm" / name).write_bytes(database[: len(database) // 3])
    assert only(gfxstack.check("tree", status=1), "unreadable-file")["paths"] == [f"/var/lib/rpm/{name}"]
