"""Files that release 0.1.0 wrote still open whole. tests/released/README.md says how they were made."""

import json
import shutil
import tomllib

import pytest
from program import ROOT, tool
from reports import verdicts
from samples import image, unloadable
from selftests import GB, line, report

RELEASED = ROOT / "tests/released/0.1.0"


@pytest.fixture(autouse=True)
def released_files(tmp_path):
    shutil.copytree(RELEASED, tmp_path, dirs_exist_ok=True)


def test_the_spec_that_init_wrote_renders(gfxstack):
    assert 'gfxstack.gpus="gfx90a,gfx1030"' in gfxstack("render", "starter").stdout


@pytest.mark.parametrize("variant", [[], ["--variant", "small"]])
def test_the_lock_is_fresh_and_every_pin_is_used(gfxstack, tmp_path, variant):
    gfxstack("lock", "locked", "--locked")
    lock = tomllib.loads((tmp_path / "locked/gfxstack.lock").read_text())
    packages = (lock["variants"]["small"] if variant else lock["default"])["packages"]
    text = gfxstack("render", "locked", "--locked", *variant).stdout
    assert packages and all(
        f"{name}=={pin['version']}" in text and pin["sha256"][0] in text for name, pin in packages.items()
    )


def test_the_report_serves_as_a_baseline(gfxstack):
    """It calls the image covered, although a library is missing."""
    same = gfxstack.check(image(gfxstack, "same", unloadable("liba.so.1")), "--baseline", "report.json")
    assert verdicts(same) == {"gfx942": "broken"} and all(each["in_baseline"] for each in same["findings"])
    gfxstack(
        "check", image(gfxstack, "worse", unloadable("liba.so.1", "libb.so.1")), "--baseline", "report.json", status=1
    )
    change = json.loads(gfxstack("diff", "report.json", "same", "--format", "json").stdout)
    assert (change["gpus"][0]["change"], change["findings"], change["fixed"], change["packages"]) == (
        "same",
        [],
        [],
        [],
    )
    assert not json.loads(gfxstack("diff", "report.json", "report.json", "--format", "json").stdout)["findings"]


def test_the_self_tests_baseline_is_compared_with(gfxstack):
    assert report(gfxstack, line("n1"), "--baseline", "selftest-baseline.json")["findings"] == []
    slow = report(gfxstack, line("n1", speed=10 * GB), "--baseline", "selftest-baseline.json", status=1)
    assert slow["findings"][0]["rule"] == "selftest-below-baseline"


def test_the_capture_is_a_host(gfxstack, tmp_path):
    (tmp_path / "host").mkdir()
    tool("tar", "-xpf", tmp_path / "capture.tar", "-C", tmp_path / "host")
    document = json.loads(gfxstack("gpus", "--sysroot", "host", "--format", "json").stdout)
    assert [(gpu["hip_index"], gpu["target"]) for gpu in document["gpus"]] == [(0, "gfx1100")]
