"""Published wheels, against clang-offload-bundler on every bundle that is cut out of them."""

import zipfile

import hip
import pytest
from published_wheels import WHEELS, download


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
