"""Images as files: their forms, their layers, their damage, and the cache."""

import gzip
import json
import os
import random
import re
import subprocess
from concurrent.futures import ThreadPoolExecutor

import hip
import images
import pytest
from images import FOLDER, HardLink, Symlink
from program import EXECUTABLE, tool
from reports import binaries, only, problems, verdicts


@pytest.fixture
def image(tmp_path):
    return images.layout(
        tmp_path / "image",
        {"opt/app/old": hip.library("gfx803"), "opt/app/copy": hip.library("gfx942"), "etc/noise": os.urandom(300_000)},
        {"opt/app/.wh.old": b"", "opt/app/copy": hip.library("gfx906")},
        labels={"gfxstack.gpus": "gfx942"},
        steps=["/bin/sh -c #(nop) COPY dir:1 in / ", "RUN |1 A=b /bin/sh -c hipcc copy.hip -o copy # buildkit"],
    )


def archive(image, transport, *flags):
    path = image.path.parent / f"{transport}.tar"
    images.convert(
        image, f"{transport}:{path}:demo:1" if transport == "docker-archive" else f"{transport}:{path}", *flags
    )
    return path


def test_the_text_answers_on_its_first_screen(gfxstack, image):
    digest = json.loads((image.path / "index.json").read_text())["manifests"][0]["digest"]
    text = gfxstack("check", "oci:image", "--gpu", "mi300x;Radeon VII", status=1).stdout
    assert re.sub(r"size: .*", "size", text) == (
        f"oci:image (oci, {digest})\n\n"
        "                gfx942 (MI300X)   gfx906 (Radeon VII)\n"
        "/opt/app/copy   no                yes\n"
        "verdict         missing           covered\n\n"
        "size\n\n"
        "error[missing-gpu-code]: /opt/app/copy has no code for gfx942; it has gfx906 only\n"
        "  layer 2: RUN hipcc copy.hip -o copy\n"
        "  help: gfx906 is what hipcc picks when it sees no GPU and no target; pass --offload-arch=gfx942\n\n"
        "1 error, 0 warnings\n"
    )


def test_the_label_names_the_gpus_and_without_one_nothing_fails(gfxstack, image, tmp_path):
    assert verdicts(gfxstack.check(image.path, status=1)) == {"gfx942": "missing"}
    files = {"a": hip.library("gfx942", "gfx1100"), "b": hip.library("gfx942")}
    report = gfxstack.check(images.layout(tmp_path / "unlabelled", files).path)
    assert verdicts(report) == {"gfx942": "covered", "gfx1100": "missing"}
    assert only(report, "missing-gpu-code")["severity"] == "note"


@pytest.mark.parametrize(
    ("transport", "flags"),
    [("oci-archive", []), ("oci-archive", ["--dest-compress-format=zstd"]), ("docker-archive", [])],
)
def test_every_archive_form_gives_the_same_answer(gfxstack, image, transport, flags):
    def answer(*arguments, **options):
        report = gfxstack.check(*arguments, "--no-cache", status=1, **options)
        return report["findings"], report["binaries"], report["size"]["dead"]

    path = archive(image, transport, *flags)
    squeezed = path.with_suffix(".gz")
    squeezed.write_bytes(gzip.compress(path.read_bytes()))
    expected = answer(image.path)
    assert answer(f"{transport}:{path}") == answer(path) == answer(squeezed) == expected
    assert answer("-", stdin=path.read_bytes()) == answer("-", stdin=squeezed.read_bytes()) == expected
    assert gfxstack.check(path, status=1)["artifact"]["source"] == transport


@pytest.mark.parametrize(
    "compress",
    [
        lambda data: data,
        lambda data: gzip.compress(data[:700]) + gzip.compress(data[700:]) + bytes(100),
        lambda data: subprocess.check_output(["zstd", "-c"], input=data),
    ],
    ids=["plain", "gzip-members", "zstd"],
)
def test_layer_compressions(gfxstack, tmp_path, compress):
    image = images.layout(tmp_path / "image", {"a": hip.library("gfx942")}, {}, compress=compress)
    assert binaries(gfxstack.check(image.path)) == {"/a": ["gfx942"]}


def test_an_index_gives_amd64_unless_told_and_attestations_are_skipped(gfxstack, tmp_path):
    store = images.Layout(tmp_path / "image")
    attestation = {**store.blob(images.MANIFEST, {}), "platform": {"os": "unknown", "architecture": "unknown"}}
    manifests = [attestation] + [
        {
            **store.image([{name: hip.library("gfx942")}], architecture=name),
            "platform": {"os": "linux", "architecture": name},
        }
        for name in ("arm64", "amd64")
    ]
    store.publish(latest=store.blob(images.INDEX, {"schemaVersion": 2, "manifests": manifests}))
    assert list(binaries(gfxstack.check("image"))) == ["/amd64"]
    assert list(binaries(gfxstack.check("image", "--platform", "linux/arm64"))) == ["/arm64"]
    assert gfxstack.refusal("check", "image", "--platform", "linux/s390x") == (
        "error: image: it has no image for linux/s390x\n"
        "  help: it has linux/arm64, linux/amd64; choose with --platform\n"
    )


def test_one_of_several_images_must_be_named(gfxstack, tmp_path):
    store = images.Layout(tmp_path / "image")
    store.publish(**{name: store.image([{name: hip.library("gfx942")}]) for name in "ab"})
    assert "add :NAME to choose one of a, b" in gfxstack.refusal("check", "image")
    assert list(binaries(gfxstack.check("oci:image:b"))) == ["/b"]


def random_layer(rng, code):
    files = {}
    for _ in range(rng.randrange(1, 10)):
        folder = "".join(rng.choice(["a/", "b/", "link/"]) for _ in range(rng.randrange(3)))
        choices = [
            ("f", code + bytes(rng.randrange(1000))),
            ("g", code + bytes(rng.randrange(1000))),
            ("a", FOLDER),
            ("link", Symlink(rng.choice(["/a", "b", "../b", "/new"]))),
            (".wh." + rng.choice(["a", "b", "f", "link"]), b""),
            (".wh..wh..opq", b""),
        ]
        name, content = rng.choices(choices, weights=[4, 4, 1, 2, 2, 1])[0]
        files[folder + name] = content
    return files


def test_merged_tree_equals_umocis(gfxstack, tmp_path):
    code = hip.code_object("gfx942")
    for seed in range(40):
        rng = random.Random(seed)
        image = images.layout(tmp_path / f"image{seed}", *(random_layer(rng, code) for _ in range(4)))
        root = tmp_path / f"root{seed}"
        tool("umoci", "raw", "unpack", "--rootless", "--image", f"{image.path}:latest", root)
        listing = [line.split() for line in tool("find", root, "-type", "f", "-printf", "/%P %s\n").splitlines()]
        report = gfxstack.check(image.path)
        assert sorted(binaries(report)) == sorted(path for path, _ in listing), seed
        assert report["size"]["live_bytes"] == sum(int(size) for _, size in listing), seed


def test_dead_bytes_are_exact_and_name_both_steps(gfxstack, tmp_path):
    big = bytes(12_000_000)
    image = images.layout(
        tmp_path / "image",
        {"venv/torch/a": big, "venv/torch/b": b"bb", "kept": b"123", "also": HardLink("kept")},
        {"venv/torch/.wh..wh..opq": b"", "venv/torch/a": b"new!", ".wh.kept": b""},
        steps=["/bin/sh -c pip install torch", "/bin/sh -c pip install unsloth"],
    )
    report = gfxstack.check(image.path)
    assert (report["size"]["live_bytes"], report["size"]["dead_bytes"]) == (7, 12_000_002)
    finding = only(report, "dead-bytes")
    assert finding["message"] == (
        "12.0 MB that layer 1 wrote, mostly in /venv/torch, "
        "is hidden by layer 2 (RUN pip install unsloth) but still shipped"
    )
    assert finding["step"] == "RUN pip install torch"
    gfxstack("check", image.path, "--fail-on", "warning", status=1)


def test_leftovers_are_told_from_what_is_in_use(gfxstack, tmp_path):
    files = {
        "opt/rccl/.git/pack": bytes(100),
        "opt/rccl/build/CMakeCache.txt": bytes(20),
        "opt/app/.git/pack": bytes(50),
        "opt/app/setup.py": bytes(1000),
        "root/.cache/pip/wheel": bytes(10),
        "opt/conda/conda-meta/history": b"",
        "opt/conda/pkgs/numpy/linked": bytes(1000),
        "opt/conda/lib/linked": HardLink("opt/conda/pkgs/numpy/linked"),
    }
    assert gfxstack.check(images.layout(tmp_path / "image", files).path)["size"]["leftovers"] == [
        {"kind": "source tree", "paths": ["/opt/rccl"], "bytes": 120},
        {"kind": "git history", "paths": ["/opt/app/.git"], "bytes": 50},
        {"kind": "cache", "paths": ["/root/.cache/pip"], "bytes": 10},
    ]


def test_duplicates_are_found_by_content_in_layers_and_folders(gfxstack, tmp_path):
    big = os.urandom(11_000_000)
    files = {"a": big, "b": big, "c": big[:-1] + bytes([big[-1] ^ 1])}
    for artifact in (
        images.layout(tmp_path / "image", files, compress=bytes).path,
        images.write_tree(tmp_path / "root", files),
    ):
        assert gfxstack.check(artifact)["size"]["duplicates"] == [
            {"kind": "duplicate", "paths": ["/a", "/b"], "bytes": len(big)}
        ]


def test_files_are_attributed_to_their_packages(gfxstack, tmp_path):
    code = hip.library("gfx942")
    conda = {"name": "magma", "version": "2.8", "files": ["lib/libmagma.so"]}
    files = {
        "lib": Symlink("usr/lib"),
        "usr/lib/librocrand.so.1": code,
        "var/lib/dpkg/status": b"Package: librocrand1\nStatus: install ok installed\nVersion: 1:5.3.3-4\n",
        "var/lib/dpkg/info/librocrand1:amd64.list": b"/.\n/lib\n/lib/librocrand.so.1\n",
        "env/lib/libmagma.so": code,
        "env/conda-meta/magma-2.8-h0.json": json.dumps(conda).encode(),
        "env/site/o,ps.so": code,
        "env/site/ops-1.0.dist-info/METADATA": b"Metadata-Version: 2.1\r\nName: ops\r\nVersion: 1.0\r\n",
        "env/site/ops-1.0.dist-info/RECORD": b'"o,ps.so",sha256=x,1\r\n',
        "opt/mine": code,
    }
    report = gfxstack.check(images.layout(tmp_path / "image", files).path)
    assert [binary["package"] for binary in report["binaries"]] == ["magma", "ops", None, "librocrand1"]
    assert {row["name"]: row["version"] for row in report["matrix"]} == {
        "rocRAND": "5.3.3",
        "magma": "2.8",
        "ops": "1.0",
        "/opt/mine": None,
    }


def test_hostile_names_are_harmless(gfxstack, tmp_path):
    code = hip.library("gfx906")
    files = {"../../up": code, "esc\x1b[2J\n": code, os.fsdecode(b"caf\xe9"): code, "out": Symlink(str(tmp_path))}
    image = images.layout(tmp_path / "image", files, steps=["/bin/sh -c \x1b]0;title\x07"])
    assert sorted(binaries(gfxstack.check(image.path))) == ["/caf\\xe9", "/esc\x1b[2J\n", "/up"]
    for form in ("text", "json"):
        output = gfxstack("check", image.path, "--gpu", "gfx942", "--verbose", "--format", form, status=1).stdout
        assert output.replace("\n", "").isprintable()


def test_links_in_a_folder_are_not_followed_out(gfxstack, tmp_path):
    images.write_tree(tmp_path, {"outside/lib.so": hip.library("gfx906"), "root/out": Symlink("../outside")})
    os.mkfifo(tmp_path / "root/pipe")
    assert binaries(gfxstack.check("root")) == {}


@pytest.mark.parametrize("transport", ["oci-archive", "docker-archive"])
def test_a_truncated_archive_is_refused(gfxstack, image, transport):
    path = archive(image, transport)
    whole = path.read_bytes()
    for length in (300, 512, 5000, len(whole) // 2, len(whole.rstrip(b"\0")) - 1):
        path.write_bytes(whole[:length])
        assert gfxstack.refusal("check", path).count("error: ") == 1
        assert gfxstack.refusal("check", "-", stdin=whole[:length]).startswith("error: standard input: ")


def test_a_tarball_cut_between_members_is_refused(gfxstack, tmp_path):
    (tmp_path / "cut.tar").write_bytes(images.tar({"a": b"x", "b": b"y"})[:1024])
    assert gfxstack.refusal("check", "cut.tar") == "error: cut.tar: the archive is cut short\n"


def test_a_layer_of_umoci_insert_has_no_padding_at_its_end(gfxstack, image, tmp_path):
    (tmp_path / "added.so").write_bytes(hip.library("gfx1100") + b"odd")
    tool("umoci", "insert", "--rootless", "--image=image:latest", "added.so", "/opt/added.so", cwd=tmp_path)
    stream = archive(image, "docker-archive").read_bytes()
    for report in (gfxstack.check("image", status=1), gfxstack.check("-", stdin=stream, status=1)):
        assert binaries(report)["/opt/added.so"] == ["gfx1100"]


def test_a_layer_that_ends_inside_a_file_is_refused(gfxstack, tmp_path):
    for length, status in ((515, 0), (514, 2), (516, 2)):
        images.layout(tmp_path / str(length), {"a": b"abc"}, compress=lambda tar, length=length: tar[:length])
        assert ("cut short" in gfxstack("check", str(length), status=status).stderr) == (status == 2)


@pytest.mark.parametrize("cached", [False, True])
def test_a_damaged_layer_is_refused_by_name(gfxstack, image, cached):
    if cached:
        gfxstack.check(image.path, status=1)
    digest = image.layers[0]["digest"]
    blob = bytearray(image.blob_path(digest).read_bytes())
    for position in (4, len(blob) // 2):  # a time stamp that only the digest covers, and the data
        blob[position] ^= 1
        image.blob_path(digest).write_bytes(blob)
        assert gfxstack.refusal("check", "image").startswith(f"error: image: layer {digest}: ")


def test_a_damaged_layer_in_a_docker_archive_is_refused(gfxstack, image):
    path = archive(image, "docker-archive")
    path.write_bytes(path.read_bytes().replace(b"gfx803", b"gfx942"))
    assert "so it is damaged" in gfxstack.refusal("check", path)
    assert "so it is damaged" in gfxstack.refusal("check", "-", stdin=path.read_bytes())


@pytest.mark.parametrize(
    ("content", "reason"),
    [(b"", "it is empty"), (b"FROM debian\n", "it is not an image"), (gzip.compress(b"text"), "it is not an image")],
)
def test_what_is_no_artifact_is_refused(gfxstack, tmp_path, content, reason):
    (tmp_path / "file").write_bytes(content)
    assert gfxstack.refusal("check", "file").startswith(f"error: file: {reason}")


def test_usage_errors_offer_the_nearest_word(gfxstack):
    assert gfxstack.refusal("chekc") == "error: unknown command 'chekc'\n  help: did you mean check?\n"
    assert gfxstack.refusal("check", ".", "--gpus=x") == "error: unknown option '--gpus'\n  help: did you mean --gpu?\n"
    assert "did you mean gfx942" in gfxstack.refusal("check", ".", "--gpu", "gfx9442")
    assert "there is no such file" in gfxstack.refusal("check", "./absent.tar")


def test_limits_are_refused(gfxstack, tmp_path):
    assert "limit of 4096 bytes" in gfxstack.refusal("check", "-", stdin=images.tar({"x" * 5000: b""}))
    assert "limit of 1024" in gfxstack.refusal("check", "-", stdin=images.tar({"x/" * 1500 + "y": b""}))
    assert "limit of 1000 layers" in gfxstack.refusal("check", images.layout(tmp_path / "image", *[b""] * 1001).path)


def test_the_cache_spares_known_layers_and_survives_damage(gfxstack, tmp_path):
    base = {"base": hip.library("gfx942")}

    def scan(name, top, *flags):
        report = gfxstack.check(
            images.layout(tmp_path / name, base, {top: hip.library("gfx942")}, compress=bytes).path, *flags
        )
        assert sorted(binaries(report)) == ["/base", f"/{top}"] and problems(report) == []
        return report["scan"]["layers_read"], report["scan"]["layers_cached"]

    assert [scan("one", "x"), scan("one", "x"), scan("two", "y")] == [(2, 0), (0, 2), (1, 1)]
    assert scan("two", "y", "--no-cache") == scan("two", "y", "--deep") == (2, 0)
    for entry in (tmp_path / "cache/gfxstack/facts").iterdir():
        entry.write_bytes(entry.read_bytes().replace(b"gfx942", b"gfx906"))
    with ThreadPoolExecutor() as pool:
        assert (2, 0) in list(pool.map(lambda name: scan(name, "x"), "abcd"))


def test_output_goes_to_a_file_and_a_full_disk_is_an_error(gfxstack, image, tmp_path):
    assert gfxstack("check", "image", "--format", "json", "--output", "report.json", status=1).stdout == ""
    assert json.loads((tmp_path / "report.json").read_text())["schema"] == 1
    with open("/dev/full", "w") as full:
        assert subprocess.run([EXECUTABLE, "check", image.path, "--no-cache"], stdout=full, check=False).returncode == 2
