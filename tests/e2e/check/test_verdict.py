"""The one verdict, as every command gives it, and what may never turn into a pass."""

import gzip
import json
import zlib

import hip
import hosts
import images
import models
import msgpack
import pytest
import stacks
from reports import only, verdicts
from samples import image, save_report, unloadable

DATA = "opt/rocm/lib/rocblas/library"


def answers(gfxstack, name, *flags):
    """Returns the exit status and the output of each command that judges an image."""
    hosts.make(gfxstack.folder / "host", "gfx942")
    model = models.folder(gfxstack.folder / "model", models.llama(4096, 2, 32, 14336))
    commands = {
        "check": ["check", name, "--gpu", "gfx942"],
        "doctor": ["doctor", name, "--sysroot", "host"],
        "run": ["run", name, "--sysroot", "host", "--print"],
        "--as": ["run", name, "--as", "kubernetes", "--gpu", "gfx942"],
    }
    results = {key: gfxstack(*words, *flags, status=None) for key, words in commands.items()}
    seen = {key: (result.returncode, result.stdout + result.stderr) for key, result in results.items()}
    return seen, ["fit", model, "--gpu", "mi300x", "--image", name, *flags]


def test_every_command_refuses_a_broken_image(gfxstack):
    seen, fit = answers(gfxstack, image(gfxstack, "image", unloadable("libgone.so.1")))
    for command, (status, text) in seen.items():
        assert status == 1 and text.count("error[") == 1 and "libgone.so.1" in text, command
    assert "broken" in seen["check"][1] and "broken" in seen["doctor"][1]
    assert "libgone.so.1" in gfxstack.refusal(*fit)


@pytest.mark.parametrize("how", ["healthy", "option", "config"])
def test_every_command_accepts_it_when_healthy_or_ignored(gfxstack, tmp_path, how):
    if how == "config":
        (tmp_path / "gfxstack.toml").write_text('[[check.ignore]]\nrule = "library-not-found"\nreason = "mounted"\n')
    name = image(gfxstack, "image", unloadable() if how == "healthy" else unloadable("libgone.so.1"))
    seen, fit = answers(gfxstack, name, *(["--ignore", "library-not-found"] if how == "option" else []))
    assert {command: status for command, (status, _) in seen.items()} == dict.fromkeys(seen, 0)
    assert "covered" in seen["check"][1] and "covered" in seen["doctor"][1]
    gfxstack(*fit)


def test_a_mask_that_hides_every_gpu_breaks_a_pod_but_run_replaces_it(gfxstack):
    seen, _ = answers(gfxstack, image(gfxstack, "image", unloadable(), env={"HIP_VISIBLE_DEVICES": "-1"}))
    assert [seen[command][0] for command in ("check", "--as", "run")] == [1, 1, 0]


def test_the_command_that_run_is_given_counts(gfxstack):
    hosts.make(gfxstack.folder / "host", "gfx942")
    tree = {"src/build/CMakeCache.txt": b"", "src/build/server": stacks.elf(gpus=["gfx906"], program=True)}
    run = ["run", image(gfxstack, "image", unloadable() | tree), "--sysroot", "host", "--print", "--"]
    gfxstack(*run, "true")
    assert "cannot serve" in gfxstack(*run, "/src/build/server", status=1).stderr


@pytest.mark.parametrize("is_saved_without_subjects", [False, True])
def test_a_baseline_and_diff_tell_one_missing_library_from_another(gfxstack, tmp_path, is_saved_without_subjects):
    old = save_report(gfxstack, "old.json", image(gfxstack, "old", unloadable("liba.so.1")), "--gpu", "gfx942")
    if is_saved_without_subjects:
        report = json.loads((tmp_path / old).read_text())
        report["findings"] = [{k: v for k, v in each.items() if k != "subjects"} for each in report["findings"]]
        (tmp_path / old).write_text(json.dumps(report))
    gfxstack("check", "old", "--baseline", old)
    for missing, new, fixed in [(["liba.so.1", "liba.so.10"], ["liba.so.10"], 0), (["libb.so"], ["libb.so"], 1)]:
        name = image(gfxstack, new[0], unloadable(*missing))
        findings = gfxstack.check(name, "--baseline", old, status=1)["findings"]
        assert [each["subjects"][0] for each in findings if not each["in_baseline"]] == new
        change = json.loads(gfxstack("diff", old, name, "--format", "json", status=1).stdout)
        assert ([each["subjects"][0] for each in change["findings"]], len(change["fixed"])) == (new, fixed)


def test_a_baseline_tells_one_missing_symbol_from_another(gfxstack):
    def needing(*symbols):
        extension = stacks.elf(needs=["libc10.so"], uses=symbols)
        return stacks.base() | stacks.torch() | stacks.wheel("ops", "1", {"ops/_C.so": extension})

    old = save_report(gfxstack, "old.json", image(gfxstack, "old", needing("_ZN3c101aEv")))
    gfxstack("check", "old", "--baseline", old)
    report = gfxstack.check(image(gfxstack, "new", needing("_ZN3c101aEv", "_ZN3c101bEv")), "--baseline", old, status=1)
    assert not only(report, "undefined-symbol")["in_baseline"]


def test_only_a_quick_scan_misses_damage_deep_in_a_bundle_and_it_says_so(gfxstack):
    name = image(gfxstack, "image", {"libops.so": hip.damaged_library("gfx1100", "gfx942")})
    for form in ("text", "html", "sarif"):
        assert "--quick read only" in gfxstack("check", name, "--gpu", "gfx942", "--quick", "--format", form).stdout
    assert gfxstack.check(name, "--quick")["scan"]["quick"]
    # The facts of the quick scan are in the cache by now.
    report = gfxstack.check(name, "--gpu", "gfx942", status=1)
    assert (verdicts(report), report["scan"]["quick"]) == ({"gfx942": "unknown"}, False)
    assert "exclude each other" in gfxstack.refusal("check", name, "--quick", "--deep")


def master(form, padding):
    shard = "TensileLibrary_Type_HH_gfx942"
    if form == ".yaml":
        return f"solutions: [{'x' * padding}]\nlibrary: {{type: Placeholder, value: {shard}}}\n".encode()
    packed = msgpack.packb(
        {"solutions": [{"name": "x" * 99}] * (padding // 100), "library": {"value": shard, "type": "Placeholder"}}
    )
    return zlib.compress(packed) if form == ".dat.zlib" else packed


@pytest.mark.parametrize("form", [".dat", ".dat.zlib", ".yaml"])
def test_a_large_tensile_master_is_followed_to_its_shards(gfxstack, form):
    files = stacks.tensile(DATA, "gfx942") | {"opt/rocm/lib/librocblas.so.5": stacks.elf(gpus=["gfx942"])}
    del files[f"{DATA}/TensileLibrary_lazy_gfx942.dat"]
    files[f"{DATA}/TensileLibrary_lazy_gfx942{form}"] = master(form, 5 << 20)
    assert verdicts(gfxstack.check(image(gfxstack, "whole", files), "--gpu", "gfx942")) == {"gfx942": "covered"}
    del files[f"{DATA}/TensileLibrary_Type_HH_gfx942.co"]
    assert verdicts(gfxstack.check(image(gfxstack, "cut", files), "--gpu", "gfx942", status=1)) == {"gfx942": "missing"}


@pytest.mark.parametrize(
    "path", [f"{DATA}/TensileLibrary_lazy_gfx942.dat", f"{stacks.SITE}/torch-2.dist-info/METADATA"]
)
def test_a_file_beyond_the_limit_is_reported(gfxstack, path):
    name = image(gfxstack, "image", {"libops.so": hip.library("gfx942"), path: bytes(65 << 20)}, compress=bytes)
    report = gfxstack.check(name, "--gpu", "gfx942", status=1)
    assert verdicts(report) == {"gfx942": "unknown"}
    assert "larger than the limit" in only(report, "unreadable-file")["message"]


def test_an_archive_that_was_packed_by_hand_is_an_image(gfxstack, tmp_path):
    layer = images.tar({"libops.so": hip.library("gfx942")})
    config = {"config": {"Labels": {"gfxstack.gpus": "gfx942"}}, "rootfs": {"diff_ids": [images.digest_of(layer)]}}
    manifest = json.dumps([{"Config": "c.json", "Layers": ["one/layer.tar"]}]).encode()
    docker = images.tar(
        {"README": b"", "one/layer.tar": layer, "c.json": json.dumps(config).encode(), "manifest.json": manifest}
    )
    layout = images.layout(tmp_path / "layout", layer, labels={"gfxstack.gpus": "gfx942"}).path
    members = {str(path.relative_to(layout)): path.read_bytes() for path in layout.rglob("*") if path.is_file()}
    for name, data in {
        "a.tar": docker,
        "a.tgz": gzip.compress(docker),
        "oci.tar": images.tar({"README": b""} | members),
    }.items():
        (tmp_path / name).write_bytes(data)
        assert verdicts(gfxstack.check(name)) == {"gfx942": "covered"}, name
    assert "docker-archive:-" in gfxstack.refusal("check", "-", stdin=docker)
    assert verdicts(gfxstack.check("docker-archive:-", stdin=docker)) == {"gfx942": "covered"}
    (tmp_path / "site.tar").write_bytes(
        images.tar({"libops.so": hip.library("gfx942"), "manifest.json": b'[{"a": 1}]'})
    )
    assert gfxstack.check("site.tar")["artifact"]["source"] == "tarball"
