"""What `slim` drops and keeps. umoci says what a container would see."""

import hashlib
import io
import os
import tarfile
import zipfile

import hip
import images
import packages
import pytest
import stacks
from images import FOLDER, HardLink, Symlink
from kpacks import kpack_archive, kpack_library
from program import tool
from reports import binaries, verdicts
from slim_inputs import DATA, GPUS, documents, large_library, noise, record_of, rocblas, unpacked
from stacks import SITE, aks2, elf, tensile


def members(folder):
    """For each layer, its tar members."""
    paths = [images.Layout(folder).blob_path(layer["digest"]) for layer in documents(folder)[0]["layers"]]
    result = []
    for path in paths:
        with tarfile.open(path) as layer:
            result.append(layer.getmembers())
    return result


@pytest.fixture
def slim(gfxstack, tmp_path):
    """The files of an image of these layers after slimming. The report is kept too."""

    def run(*layers, flags=(), gpu="gfx942", **settings):
        run.input = images.layout(tmp_path / "fat", *layers, **settings)
        run.report = gfxstack.slim("fat", "--output", "oci:thin", *flags, gpu=gpu)
        return unpacked(tmp_path / "thin")

    return run


def test_other_gpus_go_and_untouched_layers_stay(gfxstack, tmp_path, slim):
    base = {"etc/issue": b"old", "usr/big": noise(200_000)}
    files = slim(base, rocblas(), {"etc/issue": b"new"}, env={"A": "b"}, labels={"team": "x"}, user="7")
    assert {name for name in files if name.startswith(DATA)} == set(
        tensile(DATA, "gfx942", ["Type_HH", "Type_SS_fallback"])
    )
    report = gfxstack.check("thin")
    assert verdicts(report) == {"gfx942": "covered"}
    assert {target for targets in binaries(report).values() for target in targets} == {"gfx942"}
    assert slim.report["after"]["unpacked_bytes"] == report["size"]["live_bytes"] + report["size"]["dead_bytes"]

    (manifest, config), (_, old_config) = documents(tmp_path / "thin"), documents(tmp_path / "fat")
    assert [new == old for new, old in zip(manifest["layers"], slim.input.layers, strict=True)] == [True, False, True]
    assert config["config"].pop("Labels") == {
        "team": "x",
        "gfxstack.gpus": "gfx942",
        "gfxstack.slimmed-for": "gfx942",
        "gfxstack.slimmed-from": slim.report["artifact"]["digest"],
        "gfxstack.slimmed-mode": "all",
    }
    del old_config["config"]["Labels"], old_config["rootfs"], config["rootfs"]
    assert config == old_config


def test_data_only_rewrites_no_library(slim):
    files = slim(rocblas(), flags=["--data-only"])
    assert files == {name: data for name, data in rocblas().items() if "gfx90a" not in name and "gfx1100" not in name}


def test_a_dry_run_tells_the_saving_and_writes_nothing(gfxstack, tmp_path):
    images.layout(tmp_path / "fat", {"old": noise(50_000)}, {".wh.old": b""} | rocblas())
    dry = gfxstack.slim("fat", "--dry-run", "--output", "oci:thin")
    assert dry["output"] is None and not (tmp_path / "thin").exists()
    real = gfxstack.slim("fat", "--output", "oci:thin")
    assert {each["kind"] for each in dry["savings"]} == {"dead", "kernel-data", "bundles"}
    assert dry["after"]["unpacked_bytes"] == pytest.approx(real["after"]["unpacked_bytes"], abs=10_000)
    text = gfxstack("slim", "fat", "--gpu", "mi300x", "--dry-run").stdout
    assert "for gfx942 (MI300X)" in text and "hidden by later layers" in text and "nothing was written" in text


def test_what_a_dropped_file_hid_stays_hidden(gfxstack, tmp_path, slim):
    shard = f"{DATA}/TensileLibrary_Type_HH_gfx90a.dat"
    layers = [
        {"big": noise(500_000), shard: b"older", "turns/old": b"x"},
        {
            "turns": noise(30_000, 2),
            "a": noise(30_000, 3),
            "b": HardLink("a"),
            "c": noise(30_000, 4),
            "d": HardLink("c"),
        },
        {".wh.turns": b"", ".wh.a": b"", ".wh.c": b"", ".wh.d": b""},
        {"turns": FOLDER, "turns/new": b"y", "late": HardLink("b")} | rocblas(),
    ]
    files = slim(*layers, flags=["--data-only"])
    assert files == {k: v for k, v in unpacked(tmp_path / "fat").items() if "gfx90a" not in k and "gfx1100" not in k}
    assert gfxstack.check("thin")["size"]["dead_bytes"] == len(b"older" + b"x")


def test_only_files_that_are_sure_to_be_others_go(slim):
    going = {
        "t/aotriton.images/amd-gfx110x/flash/a.aks2": aks2("gfx1100"),
        "opt/rocm/share/miopen/db/gfx90a68.kdb": b"k",
        "opt/rocm/share/miopen/db/gfx1030_36.db.txt": b"k",
        "opt/rocm/share/miopen/db/gfx90a6e.kdb": Symlink("gfx90a68.kdb"),
        "s/aiter_meta/hsa/gfx90a/fmoe/a.co": hip.code_object("gfx90a"),
        "pkg/.kpack/ops_gfx90a.kpack": kpack_archive("gfx90a", [0]),
    }
    staying = {
        "t/aotriton.images/amd-gfx94x/flash/a.aks2": aks2("gfx942"),
        "opt/rocm/share/miopen/db/gfx942130.db.txt": b"k",
        "opt/rocm/share/miopen/db/gfx9999.db.txt": b"a GPU that is not known",
        "opt/rocm/share/miopen/db/gfx908.model": b"borrowed through a link",
        "opt/rocm/share/miopen/db/gfx942.model": Symlink("gfx908.model"),
        "opt/rocm/share/miopen/db/gfx906.txt": b"has another name",
        "opt/rocm/share/miopen/db/all.txt": HardLink("opt/rocm/share/miopen/db/gfx906.txt"),
        "opt/rocm-gfx90a/share/miopen/db/shared.txt": b"k",
        "opt/rocm/share/miopen/db/gfx908.tn.model": b"the default for every GPU that has none",
        "opt/rocm/share/miopen/db/gfx906_60.db": b"reached through a link of the user's",
        "home/gfx906.db": Symlink("/opt/rocm/share/miopen/db/gfx906_60.db"),
        "s/aiter_meta/hsa/gfx90a/fmoe/table.csv": b"aiter generates its headers from every GPU's tables",
        "home/notes-gfx90a.txt": b"mine",
        "home/TensileLibrary_lazy_gfx90a.dat": b"in no library's folder",
        "home/gfx90a/model.safetensors": b"beside it",
        f"{DATA}/results_gfx90a.csv": b"in a library's folder, but of no kind that it reads",
        "home/ops_gfx90a.kpack": kpack_archive("gfx90a", [0]),
        "app/kernels/add_gfx90a.hsaco": hip.code_object("gfx90a"),
        "app/kernels/add_gfx942.hsaco": hip.code_object("gfx942"),
        "app/alone/mul_gfx90a.hsaco": hip.code_object("gfx90a"),
        "app/libother.so": hip.library("gfx90a", "gfx906"),
        "app/tests/libcut.so": hip.library(*GPUS)[:9000],
        "pkg/lib/libops.so": kpack_library(1),
        "pkg/.kpack/ops_gfx942.kpack": kpack_archive("gfx942", [0]),
    }
    files = slim(going | staying)
    assert set(files) == set(staying)
    assert all(files[name] == data for name, data in staying.items() if isinstance(data, bytes))
    assert {file["path"]: file["reason"].split(":")[0] for file in slim.report["unchanged"]} == {
        "/app/alone/mul_gfx90a.hsaco": "it has no code for the chosen GPUs",
        "/app/libother.so": "it has no code for the chosen GPUs",
        "/app/kernels/add_gfx90a.hsaco": "it has no code for the chosen GPUs",
        "/home/ops_gfx90a.kpack": "it has no code for the chosen GPUs",
        "/app/tests/libcut.so": "it cannot be read",
    }
    assert [file["path"] for file in slim.report["dropped"]] == sorted(f"/{name}" for name in going)
    assert "is 'missing'" in slim.report["warnings"][0]


def test_the_code_that_an_override_needs_stays(gfxstack, slim):
    slim({"libops.so": hip.library("gfx1030", "gfx942")}, gpu="gfx1031")
    assert binaries(gfxstack.check("thin", status=None)) == {"/libops.so": ["gfx1030"]}


def test_bitsandbytes_keeps_the_build_that_it_would_load(slim):
    builds = {f"bitsandbytes/libbitsandbytes_rocm{tag}.so": hip.library(*GPUS) for tag in ("63", "64", "70")}
    builds |= {f"bitsandbytes/libbitsandbytes_{kind}.so": elf() for kind in ("cuda128", "cpu")}
    package = stacks.wheel("bitsandbytes", "0.50.2", builds | {"bitsandbytes/__init__.py": b""})
    files = slim(stacks.base() | stacks.torch() | package)
    assert sorted(name.rsplit("_", 1)[1] for name in files if "libbitsandbytes" in name) == ["cpu.so", "rocm64.so"]


def test_lists_of_files_stay_true_across_layers(slim):
    own = {"ops/lib,x.so": hip.library(*GPUS), "ops/a.py": b"a", **tensile("ops/library", "gfx90a")}
    info = "var/lib/dpkg/info/rocblas:amd64"

    def lists(debian, python):
        return {
            f"{info}.list": "".join(f"/{name}\n" for name in [".", *debian]).encode(),
            f"{info}.md5sums": "".join(f"{hashlib.md5(v).hexdigest()}  {k}\n" for k, v in debian.items()).encode(),
            f"{SITE}/ops-1.dist-info/RECORD": record_of(python, "ops-1.dist-info/RECORD"),
        }

    first = lists(rocblas(), own) | {"cache/RECORD": HardLink(f"{SITE}/ops-1.dist-info/RECORD")}
    files = slim(first, rocblas() | {f"{SITE}/{name}": data for name, data in own.items()})
    debian = {name: files[name] for name in rocblas() if name in files}
    python = {name: files[f"{SITE}/{name}"] for name in own if f"{SITE}/{name}" in files}
    assert len(debian) < len(rocblas()) and len(python["ops/lib,x.so"]) < len(own["ops/lib,x.so"])
    assert lists(debian, python).items() <= files.items()


def test_a_wheel_becomes_a_wheel_that_installs(gfxstack, tmp_path):
    files = {
        "ops-1.2.data/platlib/ops/libops.so": hip.library(*GPUS),
        "ops/é.py": b"",
        **tensile("ops/rocblas/library", "gfx90a"),
        "ops-1.2.dist-info/METADATA": b"Metadata-Version: 2.1\nName: ops\nVersion: 1.2\n",
        "ops-1.2.dist-info/WHEEL": b"Wheel-Version: 1.0\nRoot-Is-Purelib: false\nTag: py3-none-any\n",
    }
    name, record = "ops-1.2-py3-none-any.whl", "ops-1.2.dist-info/RECORD"
    (tmp_path / name).write_bytes(packages.zipped({record: record_of(files, record)} | files))
    gfxstack.slim(name, "--output", "out/")
    with zipfile.ZipFile(tmp_path / "out" / name) as wheel:
        after = {member: wheel.read(member) for member in wheel.namelist()}
    assert after.pop(record) == record_of(after, record)
    assert list(after) == [member for member in files if "gfx90a" not in member]
    tool("uv", "--no-cache", "pip", "install", "--offline", "--target", tmp_path / "site", tmp_path / "out" / name)
    assert hip.bundler_targets(tmp_path / "site/ops/libops.so") == [["gfx942"]]
    assert "name of a wheel" in gfxstack.refusal("slim", name, "--gpu", "gfx942", "--output", "other")


def odd_layer(library):
    kinds = {"d": tarfile.DIRTYPE, "d/null": tarfile.CHRTYPE, "d/pipe": tarfile.FIFOTYPE, "d/link": tarfile.SYMTYPE}
    kinds |= {
        "d/lib.so": tarfile.REGTYPE,
        "d/" + "é" * 90: tarfile.REGTYPE,
        "d/\udcff": tarfile.REGTYPE,
        "d/hard": tarfile.LNKTYPE,
    }
    buffer = io.BytesIO()
    with tarfile.open(fileobj=buffer, mode="w", format=tarfile.PAX_FORMAT) as archive:
        for name, kind in kinds.items():
            member = tarfile.TarInfo(name)
            member.type, member.mode, member.mtime = kind, 0o4751, 1_700_000_000.25
            member.uid, member.gid, member.uname, member.gname = 3_000_000, 44, "app", "video"
            member.linkname = "d/lib.so" if kind in (tarfile.SYMTYPE, tarfile.LNKTYPE) else ""
            member.devmajor, member.devminor = (1, 3) if kind == tarfile.CHRTYPE else (0, 0)
            member.pax_headers = {"SCHILY.xattr.security.capability": "\x01\0\0\x02\0 ", "SCHILY.xattr.user.a": "b"}
            member.size = len(library) if kind == tarfile.REGTYPE else 0
            archive.addfile(member, io.BytesIO(library))
    return buffer.getvalue()


def traits(member):
    fields = ("name", "type", "mode", "uid", "gid", "uname", "gname", "mtime", "linkname", "devmajor", "devminor")
    return [getattr(member, field) for field in fields], {k: v for k, v in member.pax_headers.items() if "xattr" in k}


@pytest.mark.parametrize("is_large", [False, True])
def test_owners_times_links_attributes_and_devices_survive(gfxstack, tmp_path, is_large):
    images.layout(tmp_path / "fat", odd_layer(large_library() if is_large else hip.library(*GPUS)))
    assert gfxstack.slim("fat", "--output", "oci:thin")["output"]["layers_written"] == 1
    (before,), (after,) = members(tmp_path / "fat"), members(tmp_path / "thin")
    assert [traits(member) for member in after] == [traits(member) for member in before]


@pytest.mark.parametrize("form", ["folder", "squashfs"])
def test_a_file_system_keeps_its_attributes(gfxstack, tmp_path, form):
    root = images.write_tree(tmp_path / "root", {"a/lib.so": hip.library(*GPUS)})
    try:
        os.setxattr(root / "a/lib.so", "user.note", b"kept")
    except OSError:
        pytest.skip("this file system has no extended attributes")
    os.link(root / "a/lib.so", root / "a/same.so")
    os.mkfifo(root / "a/pipe")
    os.chmod(root / "a/lib.so", 0o750)
    os.utime(root / "a/lib.so", (0, 1_600_000_000))
    gfxstack.slim(root if form == "folder" else packages.squashfs(root), "--output", "oci:thin")
    _, library, pipe, link = members(tmp_path / "thin")[0]
    assert pipe.isfifo() and link.linkname == "a/lib.so"
    for member in (library, link):
        assert (member.mode, member.mtime, member.pax_headers["SCHILY.xattr.user.note"]) == (
            0o750,
            1_600_000_000,
            "kept",
        )


def test_a_large_layer_is_split(tmp_path, slim):
    big = {
        "d": FOLDER,
        **{f"d/{i}": noise(40_000, i) for i in range(6)},
        "d/link": HardLink("d/0"),
        "d/.wh..wh..opq": b"",
    }
    files = slim({"d/old": b"", "keep": noise(500)}, big, {"top": b""}, flags=["--max-layer-size", "100KB"])
    assert files == unpacked(tmp_path / "fat")
    manifest, config = documents(tmp_path / "thin")
    assert len(manifest["layers"]) == len(config["history"]) == 5
    assert max(layer["size"] for layer in manifest["layers"]) <= 100_000
    for part in members(tmp_path / "thin")[1:4]:
        assert part[0].name == "d"
        assert {member.linkname for member in part} <= {"", *(member.name for member in part)}


@pytest.mark.parametrize("codec", ["gzip", "zstd"])
def test_the_same_input_gives_the_same_digest(gfxstack, tmp_path, codec):
    images.layout(tmp_path / "fat", rocblas() | {"big": noise(1_000_000) * 7}, compress=bytes)
    flags = ["--compression", codec, "--output"]
    digest = gfxstack.slim("fat", *flags, "oci:one")["output"]["digest"]
    cores = os.sched_getaffinity(0)
    try:
        os.sched_setaffinity(0, {min(cores)})
        assert (
            gfxstack.slim("oci:fat", "--no-cache", *flags, "oci:two", env={"TZ": "Asia/Tokyo"})["output"]["digest"]
            == digest
        )
    finally:
        os.sched_setaffinity(0, cores)
    manifest, config = documents(tmp_path / "one")
    (layer,) = manifest["layers"]
    plain = tool(codec, "-dc", input=images.Layout(tmp_path / "one").blob_path(layer["digest"]).read_bytes())
    assert layer["mediaType"].endswith(codec)
    assert [images.digest_of(plain.encode(errors="surrogateescape"))] == config["rootfs"]["diff_ids"]


def test_a_result_that_is_worse_is_not_written(gfxstack, tmp_path):
    files = rocblas() | tensile(DATA, "gfx942", ["Type_HH_gfx90a_fallback"])
    images.layout(tmp_path / "fat", files)
    assert verdicts(gfxstack.check("fat", "--gpu", "gfx942")) == {"gfx942": "covered"}
    (tmp_path / "thin.tar").write_text("an earlier image")
    report = gfxstack.slim("fat", "--output", "thin.tar", status=1)
    assert report["refusals"][0] == "gfx942 would go from covered to missing"
    assert "new error[missing-kernel-data]" in report["refusals"][-1]
    assert report["output"] is None and (tmp_path / "thin.tar").read_text() == "an earlier image"


@pytest.mark.parametrize(
    ("flags", "words"),
    [
        (["--dry-run"], "name them with --gpu"),
        (["--gpu", "gfx942"], "add --output"),
        (["--gpu", "gfx942", "--output", "oci:fat"], "would change the input"),
        (["--gpu", "gfx942", "--output", "fat/blobs/x.tar"], "would change the input"),
        (["--gpu", "gfx942", "--output", "report.json"], "not a report"),
        (["--gpu", "gfx942", "--output", "x.whl"], "not a wheel"),
        (["--gpu", "gfx942", "--output", "oci:."], "not an OCI layout"),
        (["--gpu", "gfx942", "--output", "none/x.tar"], "cannot write"),
        (["--gpu", "gfx942", "--output", "x.tar", "--max-layer-size", "big"], "takes a size"),
    ],
)
def test_bad_requests_are_refused(gfxstack, tmp_path, flags, words):
    images.layout(tmp_path / "fat", rocblas())
    assert words in gfxstack.refusal("slim", "fat", *flags)
    assert {path.name for path in tmp_path.iterdir()} <= {"fat", "cache"}


def test_a_missing_scratch_folder_is_named(gfxstack):
    arguments = ["slim", "-", "--gpu", "gfx942", "--output", "oci:thin"]
    assert "name another in TMPDIR" in gfxstack.refusal(
        *arguments, stdin=images.tar(rocblas()), env={"TMPDIR": "/none"}
    )
