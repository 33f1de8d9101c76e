"""Published wheels, against clang-offload-bundler on every bundle that is cut out of them."""

import tomllib
import zipfile
from pathlib import Path

import hip
import pytest
from published_wheels import WHEELS, download
from reports import problems, verdicts

VERDICTS = tomllib.loads(Path(__file__).with_name("published_wheels.toml").read_text())


@pytest.mark.slow
@pytest.mark.parametrize("name", WHEELS)
def test_a_real_wheel(gfxstack, tmp_path, name):
    path = download(name, WHEELS[name])
    expected = {}
    with zipfile.ZipFile(path) as wheel:
        for member in wheel.namelist():
            if not (content := wheel.read(member)).startswith(b"\x7fELF"):
                continue
            (tmp_path / "member").write_bytes(content)
            if bundles := hip.bundler_targets(tmp_path / "member"):
                expected[f"/{member}"] = (len(bundles), sorted({target for bundle in bundles for target in bundle}))
    assert expected

    report = gfxstack.check(path)
    assert {binary["path"]: (binary["bundles"], binary["targets"]) for binary in report["binaries"]} == expected
    assert {binary["package"].replace("_", "-") for binary in report["binaries"]} == {name}
    assert report["scan"]["files_read_twice"] == 0


@pytest.mark.slow
@pytest.mark.parametrize("requirement", VERDICTS)
def test_the_verdicts_of_a_published_wheel(gfxstack, requirement):
    expected = dict(VERDICTS[requirement])
    path = download(*requirement.split("=="), expected.pop("python", "3.12"))
    for gpu, verdict in expected.items():
        report = gfxstack.check(path, "--gpu", gpu, status=0 if verdict in ("covered", "partial") else 1)
        assert verdicts(report) == {gpu: verdict}


@pytest.mark.slow
def test_kernels_that_are_stubs_on_every_target_are_not_reported(gfxstack):
    report = gfxstack.check(download("jax-rocm7-pjrt", "0.12.0"), "--deep", "--gpu", "gfx1250")
    assert problems(report) == []
