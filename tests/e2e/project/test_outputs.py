"""No output replaces an input, and what an output does replace keeps its mode, its links and its other images."""

import hashlib
import json
import os
import stat

import hip
import images
import packages
import pytest
import stacks
from program import tool
from reports import verdicts
from samples import image, save_report
from selftests import line
from specs import write_script_spec


@pytest.fixture
def fat(gfxstack):
    return image(gfxstack, "fat", {"libops.so": hip.library("gfx90a", "gfx942", "gfx1100")})


def contents(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file() and "cache" not in path.parts}


def test_no_report_replaces_an_input_or_a_part_of_one(gfxstack, tmp_path, fat):
    save_report(gfxstack, "old.json", fat)
    images.write_tree(tmp_path, {"tree/libops.so": hip.library("gfx942"), "n1.log": line("n1").encode()})
    (tmp_path / "link.json").symlink_to("old.json")
    os.link(tmp_path / "old.json", tmp_path / "same.json")
    gfxstack("selftest", "report", "n1.log", "--write-baseline", "usual.json")
    before = contents(tmp_path)
    for words in [
        *(
            ["check", fat, "--baseline", "old.json", "--output", name]
            for name in ("old.json", "link.json", "same.json")
        ),
        ["check", f"oci:{fat}:latest", "--output", "fat/index.json"],
        ["check", "tree", "--output", "tree/libops.so"],
        ["diff", "old.json", fat, "--output", "fat/oci-layout"],
        ["doctor", fat, "--sysroot", "tree", "--output", "tree/libops.so"],
        ["gpus", "--sysroot", "tree", "--capture", "tree/libops.so"],
        ["selftest", "report", "n1.log", "--baseline", "usual.json", "--output", "usual.json"],
        ["selftest", "report", "n1.log", "--write-baseline", "n1.log"],
    ]:
        assert "would change the input" in gfxstack.refusal(*words), words
    assert "same file" in gfxstack.refusal("selftest", "report", "n1.log", "--write-baseline", "a", "--output", "./a")
    assert contents(tmp_path) == before


@pytest.mark.parametrize("form", ["text", "json", "sarif", "html"])
def test_a_report_inside_the_folder_that_it_is_about_can_be_written_again(gfxstack, tmp_path, form):
    images.write_tree(tmp_path, {"tree/libops.so": hip.library("gfx942")})
    for _ in range(2):
        gfxstack("check", "tree", "--format", form, "--output", "tree/report")
    assert "tree" in (tmp_path / "tree/report").read_text()


def test_a_context_does_not_replace_the_spec_that_lies_in_it(gfxstack, tmp_path):
    write_script_spec(tmp_path, "true")
    gfxstack("render", "--output", "context")
    write_script_spec(tmp_path / "context/app", "true")
    assert "would replace the spec" in gfxstack.refusal("render", "context/app", "--output", "context")
    assert (tmp_path / "context/app/gfxstack.toml").exists()


@pytest.mark.parametrize("words", [["check"], ["slim", "--gpu", "gfx942"], ["doctor"]])
def test_a_replaced_file_keeps_its_mode_and_a_link_is_followed(gfxstack, tmp_path, fat, words):
    (tmp_path / "real").write_text("old")
    (tmp_path / "real").chmod(0o640)
    (tmp_path / "link").symlink_to("real")
    gfxstack(*words, fat, "--output", "link", status=None)
    assert (tmp_path / "link").is_symlink() and (tmp_path / "real").read_bytes() != b"old"
    assert stat.S_IMODE((tmp_path / "real").stat().st_mode) == 0o640


def test_a_layout_keeps_its_other_images_and_no_blob_of_a_replaced_one(gfxstack, tmp_path, fat):
    for name, gpu in [("a", "gfx942"), ("b", "gfx942"), ("c", "gfx90a"), ("a", "gfx1100"), ("c", "gfx1100")]:
        gfxstack.slim(fat, "--output", f"oci:out:{name}", gpu=gpu)
    assert [list(verdicts(gfxstack.check(f"oci:out:{name}"))) for name in "abc"] == [
        ["gfx1100"],
        ["gfx942"],
        ["gfx1100"],
    ]
    blobs = set((tmp_path / "out/blobs/sha256").iterdir())
    tool("umoci", "gc", "--layout", tmp_path / "out")
    assert set((tmp_path / "out/blobs/sha256").iterdir()) == blobs


@pytest.mark.parametrize("name", ["a.deb", "a.tar.gz", "docker-archive:a.tgz", "a.sqsh", "a.zip", "liba.so.1"])
def test_slim_writes_no_image_under_the_name_of_another_kind_of_file(gfxstack, tmp_path, fat, name):
    assert "does not say" in gfxstack.refusal("slim", fat, "--gpu", "gfx942", "--output", name)
    (tmp_path / "libops.so").write_bytes(hip.library("gfx90a", "gfx942"))
    assert "will still be a binary" in gfxstack.refusal("slim", "libops.so", "--gpu", "gfx942", "--output", "a.deb")


def test_slim_writes_nothing_for_a_gpu_without_code(gfxstack, tmp_path, fat):
    for gpus in ("gfx1201", "gfx942,gfx1201"):
        assert "no code for gfx1201" in gfxstack.slim(fat, "--output", "oci:out", gpu=gpus, status=1)["refusals"][0]
    assert not (tmp_path / "out").exists()
    # An override lets this one run gfx1100's code.
    assert gfxstack.slim(fat, "--output", "oci:out", gpu="gfx1101")["output"]


@pytest.mark.parametrize("flags", [[], ["--data-only"], ["--dry-run"]])
@pytest.mark.parametrize("targets", [["gfx942"], ["gfx1100", "gfx942"]])
def test_slim_writes_nothing_from_a_damaged_bundle(gfxstack, tmp_path, targets, flags):
    name = image(gfxstack, "image", {"libops.so": hip.damaged_library(*targets)})
    report = gfxstack.slim(name, "--output", "oci:out", *flags, status=1)
    assert report["refusals"][0].startswith("/libops.so cannot be read") and not (tmp_path / "out").exists()


def test_slim_lists_what_it_drops_and_corrects_condas_record(gfxstack, tmp_path):
    files = {
        "lib/libops.so": hip.library("gfx90a", "gfx942"),
        **stacks.tensile("lib/rocblas/library", "gfx90a"),
        "a": b"a",
    }

    def record_of(installed):
        paths = [
            {
                "_path": path,
                "size_in_bytes": len(data),
                **dict.fromkeys(["sha256", "sha256_in_prefix"], hashlib.sha256(data).hexdigest()),
            }
            for path, data in installed.items()
        ]
        return {
            "name": "ops",
            "version": "1.0",
            "files": list(installed),
            "paths_data": {"paths": paths, "paths_version": 1},
        }

    record = "conda-meta/ops-1.0-0.json"
    tree = {f"opt/env/{path}": data for path, data in (files | {record: json.dumps(record_of(files)).encode()}).items()}
    text = gfxstack(
        "slim", image(gfxstack, "image", tree), "--gpu", "gfx942", "--output", "oci:out", "--verbose"
    ).stdout
    assert all(f"/opt/env/{path}" in text for path in files if "gfx90a" in path)
    tool("umoci", "raw", "unpack", "--rootless", "--image", f"{tmp_path}/out:latest", tmp_path / "root")
    left = {path: (tmp_path / "root/opt/env" / path).read_bytes() for path in ("lib/libops.so", "a")}
    assert left["lib/libops.so"] != files["lib/libops.so"]
    assert json.loads((tmp_path / "root/opt/env" / record).read_text()) == record_of(left)


def test_slim_corrects_the_guards_list(gfxstack, tmp_path):
    facts = b"target gfx1030\ntarget gfx1100\ntorch rocm\nstand-in gfx1031 gfx1030\nrefuse gfx906 it is old\n"
    name = image(
        gfxstack, "image", {"libops.so": hip.library("gfx1030", "gfx1100")}, {"usr/share/gfxstack/guard.txt": facts}
    )
    gfxstack.slim(name, "--output", "oci:out", gpu="gfx1100")
    tool("umoci", "raw", "unpack", "--rootless", "--image", f"{tmp_path}/out:latest", tmp_path / "root")
    text = (tmp_path / "root/usr/share/gfxstack/guard.txt").read_text()
    assert "gfx103" not in text
    assert {"target gfx1100", "torch rocm", "stand-in gfx1101 gfx1100", "refuse gfx906 it is old"} <= set(
        text.splitlines()
    )


def sif_with(tmp_path, sections):
    root = images.write_tree(tmp_path / "root", {"libops.so": hip.library("gfx90a", "gfx942")})
    (tmp_path / "a.def").write_text(f"Bootstrap: localimage\nFrom: {root}\n{sections}")
    packages.apptainer(tmp_path, "build", tmp_path / "in.sif", tmp_path / "a.def")
    return "in.sif"


def scripts_of(sif):
    offset = sif.read_bytes().find(b"hsqs")
    tool("unsquashfs", "-o", offset, "-d", sif.with_suffix(""), sif, ".singularity.d")
    top = sif.with_suffix("") / ".singularity.d"
    return {str(path.relative_to(top)): path.read_bytes() for path in top.rglob("*") if path.is_file()}


@pytest.mark.parametrize(
    "sections",
    ["%environment\n. /opt/activate.sh\n", "%environment\nexport DATA=/scratch/$USER\n", "%startscript\necho a\n"],
)
def test_a_sif_keeps_its_scripts_or_slim_refuses(gfxstack, tmp_path, sections):
    sif = sif_with(tmp_path, sections + "%runscript\necho run\n%labels\nOwner me\n")
    assert "only a SIF can hold" in gfxstack.refusal("slim", sif, "--gpu", "gfx942", "--output", "oci:layout")
    gfxstack.slim(sif, "--output", "out.sif", env=packages.with_apptainer(tmp_path))
    before, after = scripts_of(tmp_path / "in.sif"), scripts_of(tmp_path / "out.sif")
    labels = json.loads(after["labels.json"])
    assert (labels["Owner"], labels["gfxstack.gpus"]) == ("me", "gfx942")
    scripts = {name: text for name, text in before.items() if name.endswith((".sh", "script"))}
    assert scripts.items() <= after.items() and sections.split("\n")[1].encode() in b"".join(scripts.values())


def test_a_sif_keeps_its_default_path_in_another_format(gfxstack, tmp_path):
    gfxstack.slim(sif_with(tmp_path, "%environment\nexport PATH=/opt/bin:$PATH\n"), "--output", "oci:out")
    config = json.loads(tool("skopeo", "inspect", "--config", f"oci:{tmp_path}/out"))["config"]
    assert "PATH=/opt/bin:/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin" in config["Env"]
