"""An unknown image is drafted while it is scanned. That saves reading it again, and never changes the result."""

import hashlib
import shutil
import subprocess

import hip
import images
import pytest
from images import HardLink
from linked_libraries import LINKS
from program import EXECUTABLE, tool, with_files_up_to
from registries import answer_from, isolate
from slim_inputs import DATA, GPUS, LARGE, PADDING, large_library, noise, record_of, rocblas, unpacked
from stacks import SITE


@pytest.fixture
def reads(gfxstack, tmp_path, serve):
    """How often a first run fetches each layer. A second has the facts and so no drafts, and must give the same."""

    def run(*layers, flags=(), gpu="gfx942", **settings):
        layout = images.layout(tmp_path / "fat", *layers, **settings)
        server = serve(lambda exchange: answer_from(layout, exchange))
        isolate(gfxstack)
        arguments = [server.image, "--output", "oci:thin", *flags]

        def fetched():
            return [len(server.requests_for(layer["digest"])) for layer in layout.layers]

        run.report = gfxstack.slim(*arguments, gpu=gpu)
        first = fetched()
        # umoci knows no zstd.
        tool("skopeo", "--insecure-policy", "copy", "--dest-decompress", "oci:thin", "dir:plain", cwd=tmp_path)
        tool("skopeo", "--insecure-policy", "copy", "dir:plain", "oci:copy:latest", cwd=tmp_path)
        run.files = unpacked(tmp_path / "copy")
        shutil.rmtree(tmp_path / "thin")
        assert gfxstack.slim(*arguments, gpu=gpu) == run.report
        assert fetched() != first
        assert not list(tmp_path.glob(".partial*"))
        return first

    return run


@pytest.mark.parametrize("kind", LINKS)
def test_a_binary_is_thinned_at_sight_as_it_is_alone(gfxstack, tmp_path, reads, linked, kind):
    fat = linked(LINKS[kind]).rename(tmp_path / "alone")
    assert reads({"lib.so": fat.read_bytes()}) == [1]
    gfxstack.slim(fat, "--output", "alone-thin")
    assert reads.files["lib.so"] == (tmp_path / "alone-thin").read_bytes() != fat.read_bytes()


@pytest.mark.parametrize("flags", [[], ["--compression", "zstd"], ["--data-only"], ["--max-layer-size", "1MB"]])
def test_a_usual_layer_is_read_once(reads, flags):
    staying = {
        "usr/lib/libplain.so": hip.link(hip.compile_c(PADDING)),
        "usr/lib/libother.so": large_library(hip.compile_hip("gfx90a", "gfx1100")),
        "usr/lib/libown.so": large_library(hip.compile_hip("gfx942")),
        "opt/rocm/lib/llvm/libomptarget-gfx90a.bc": noise(LARGE),
        f"{DATA}/TensileLibrary_gfx942.dat": noise(LARGE, 2),
        "data/a": noise(3_000_000, 3) + bytes(33 << 20),
        "data/empty": b"",
        "data/b": noise(LARGE, 4),
    }
    false_magic = hip.with_sections(a_text=hip.PLAIN_MAGIC + bytes(64))
    changing = {
        "var/lib/status": noise(LARGE, 5),
        f"{DATA}/TensileLibrary_gfx90a.dat": noise(LARGE, 6),
        "usr/lib/libops.so": large_library(false_magic, hip.compile_hip(*GPUS)),
        "app/loose.co": hip.bundle(*GPUS) + bytes(LARGE),
    }
    lower = rocblas() | changing | staying | {"data/same": HardLink("data/b")}
    assert reads(lower, {"var/lib/status": b"new"}, flags=flags)[0] == 1
    assert staying.items() <= reads.files.items() and reads.files["var/lib/status"] == b"new"
    assert f"{DATA}/TensileLibrary_gfx90a.dat" not in reads.files
    for name in ("usr/lib/libops.so", "app/loose.co"):
        assert (len(reads.files[name]) < len(changing[name])) == ("--data-only" not in flags)


@pytest.mark.parametrize(("folder", "count"), [(SITE, 1), ("opt/unusual", 2)])
def test_long_lists_stay_true(reads, folder, count):
    """Which sums a file needs is guessed from its path."""
    filler = {f"usr/share/{number:0>90}": b"" for number in range(800)}

    def layer(debian, python):
        debian = {"usr/lib/libops.so": debian} | filler
        own = {"ops/libops.so": python} | filler
        return debian | {
            "var/lib/dpkg/info/ops.list": "".join(f"/{name}\n" for name in [".", *debian]).encode(),
            "var/lib/dpkg/info/ops.md5sums": "".join(
                f"{hashlib.md5(data).hexdigest()}  {name}\n" for name, data in debian.items()
            ).encode(),
            f"{folder}/ops/libops.so": python,
            f"{folder}/ops-1.dist-info/RECORD": record_of(own, "ops-1.dist-info/RECORD"),
        }

    assert reads(layer(large_library(), large_library())) == [count]
    thin = reads.files["usr/lib/libops.so"]
    assert len(thin) < len(large_library()) and reads.files == layer(thin, thin)


@pytest.mark.parametrize(("targets", "kept"), [(["gfx1030"], "gfx1030"), (["gfx1030", "gfx1031"], "gfx1031")])
def test_a_gpu_that_may_need_an_override_is_guessed_right(tmp_path, reads, targets, kept):
    assert reads({"lib.so": large_library(hip.compile_hip(*targets, "gfx942"))}, gpu="gfx1031") == [1]
    assert hip.bundler_targets(tmp_path / "copy-root/lib.so") == [[kept]]


def test_a_file_that_only_looks_like_others_data_is_fetched_again(reads):
    namesake = f"{DATA}/TensileLibrary_gfx90a.dat"
    files = {namesake: noise(LARGE), "app/table": images.Symlink(f"/{namesake}"), "lib.so": large_library()}
    assert reads(files) == [2]
    assert reads.files[namesake] == noise(LARGE) and len(reads.files["lib.so"]) < len(large_library())


def test_code_that_the_images_override_needs_is_not_lost_to_a_guess(tmp_path, reads):
    fat = large_library(hip.compile_hip("gfx1100", "gfx1102", "gfx942"))
    assert reads({"lib.so": fat}, gpu="gfx1102", env={"HSA_OVERRIDE_GFX_VERSION": "11.0.0"}) == [2]
    assert hip.bundler_targets(tmp_path / "copy-root/lib.so") == [["gfx1100", "gfx1102"]]


def test_a_first_bundle_that_misleads_costs_a_read(tmp_path, reads):
    fat = large_library(hip.compile_hip("gfx942"), hip.compile_hip(*GPUS, name="second"))
    assert reads({"lib.so": fat, "other.so": large_library()}) == [2]
    assert hip.bundler_targets(tmp_path / "copy-root/lib.so") == [["gfx942"], ["gfx942"]]


def test_a_bundle_outside_the_section_is_not_thinned(tmp_path, reads):
    stray = hip.bundle("gfx906", "gfx942")
    fat = large_library(hip.with_sections(a_resource=stray), hip.compile_hip(*GPUS))
    assert fat.index(stray) == fat.index(hip.PLAIN_MAGIC)
    assert reads({"lib.so": fat, "other.so": large_library()}) == [2]
    assert stray in reads.files["lib.so"] and hip.bundler_targets(tmp_path / "copy-root/lib.so") == [["gfx942"]]


def test_what_is_not_understood_is_still_copied(reads):
    signed = large_library() + b"a signature"
    assert reads({"signed.so": signed, "other.so": large_library()}) == [2]
    assert reads.files["signed.so"] == signed and [each["path"] for each in reads.report["unchanged"]] == ["/signed.so"]


@pytest.mark.slow
@pytest.mark.parametrize(("names", "count"), [(["weights", "lib.so"], 2), (["lib.so", "weights"], 1)])
def test_a_layer_that_seems_to_stay_is_not_drafted_for_long(reads, names, count):
    files = {"weights": bytes((1 << 30) + 1), "lib.so": large_library()}
    assert reads({name: files[name] for name in names}) == [count]
    assert len(reads.files["lib.so"]) < len(large_library())


def test_a_repeated_layer_is_written_twice(reads):
    layer = {"lib.so": large_library()}
    reads(layer, {".wh.lib.so": b""}, layer)
    assert len(reads.files["lib.so"]) < len(large_library())


@pytest.mark.parametrize("place", [0.5, 0.999])
def test_the_draft_of_a_damaged_layer_is_not_used(gfxstack, tmp_path, place):
    layout = images.layout(tmp_path / "fat", {"lib.so": large_library(), "big": noise(3_000_000)}, compress=bytes)
    path = layout.blob_path(layout.layers[0]["digest"])
    data = bytearray(path.read_bytes())
    data[int(len(data) * place)] ^= 1
    path.write_bytes(data)
    assert "damaged" in gfxstack.refusal("slim", "fat", "--gpu", "gfx942", "--output", "thin.tar")
    assert {path.name for path in tmp_path.iterdir()} <= {"fat", "cache"}


def test_a_disk_with_room_for_the_result_but_not_the_draft_will_do(gfxstack, tmp_path):
    images.layout(
        tmp_path / "fat", {"lib.so": large_library(), "dead": noise(9_000_000), "z": noise(LARGE)}, {"dead": b""}
    )
    argv = [EXECUTABLE, "slim", "fat", "--gpu", "gfx942", "--output", "oci:thin"]
    subprocess.run(argv, preexec_fn=with_files_up_to(1_000_000), check=True, cwd=tmp_path, env=gfxstack.environment)
    gfxstack.slim("fat", "--output", "oci:roomy")
    assert (tmp_path / "thin/index.json").read_text() == (tmp_path / "roomy/index.json").read_text()
