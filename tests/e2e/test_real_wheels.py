"""Published wheels, against clang-offload-bundler on every bundle that is cut out of them."""

import sys
import zipfile

import hip
import pytest
from program import DEV_CACHE, tool

WHEELS = {"bitsandbytes": "0.50.2", "cupy-rocm-7-0": "14.2.0", "jax-rocm7-plugin": "0.12.1"}


def download(name, version):
    folder = DEV_CACHE / "wheels"
    pattern = f"{name.replace('-', '_')}-{version}-*.whl"
    if not any(folder.glob(pattern)):
        platforms = [f"--platform=manylinux{tag}_x86_64" for tag in ("_2_28", "_2_27", "_2_24", "2014")]
        options = ["--no-deps", "--only-binary=:all:", "--python-version=3.12", *platforms, f"--dest={folder}"]
        tool(sys.executable, "-m", "pip", "download", *options, f"{name}=={version}")
    return next(folder.glob(pattern))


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
