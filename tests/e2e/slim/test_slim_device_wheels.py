"""`slim` on a stand-in of an image with AMD's device wheels for every GPU, which real pip installed."""

import subprocess
import sys

import pytest
import torch_wheels
from indexes import wheel
from program import tool
from reports import problems, verdicts

GPUS = ["gfx90a", "gfx942", "gfx1100", "gfx1201"]
SITE = "opt/venv/lib/python3.12/site-packages"


@pytest.fixture
def install(tmp_path, index):
    def into_root(*packages, more=()):
        wheels = torch_wheels.amd_multi_arch(GPUS, {"10.2.0": ("2.15.0",)}, dependencies=False)
        options = ["--isolated", "--no-compile", "--index-url", index([*wheels, *more]).url]
        tool(sys.executable, "-m", "pip", "install", *options, "--target", tmp_path / "root" / SITE, *packages)

    return into_root


def slimmed_site(gfxstack, tmp_path):
    """The site-packages folder of the result, as umoci unpacks it."""
    report = gfxstack.slim("root", "--output", "oci:thin:latest", gpu="gfx1100")
    tool("umoci", "unpack", "--rootless", "--image", "thin:latest", "bundle", cwd=tmp_path)
    site = tmp_path / "bundle/rootfs" / SITE
    checked = subprocess.run(
        [sys.executable, "-m", "pip", "check"],
        env={"PYTHONPATH": str(site)},
        capture_output=True,
        text=True,
        check=False,
    )
    assert checked.returncode == 0, checked.stdout
    return report, site


def device_wheels(site):
    return sorted(path.name.split("-")[0] for path in site.glob("*device*.dist-info"))


def test_only_one_gpus_wheels_stay(gfxstack, tmp_path, install):
    install("torch[device-all]")
    report, site = slimmed_site(gfxstack, tmp_path)
    assert device_wheels(site) == ["amd_torch_device_gfx11", "amd_torch_device_gfx1100", "rocm_sdk_device_gfx1100"]
    assert "device-wheel" in {each["kind"] for each in report["dropped"]}
    assert sorted(path.name for path in site.rglob("?*.kpack")) == ["blas_lib_gfx1100.kpack", "torch_gfx1100.kpack"]
    listed = [line.split(",")[0] for path in site.glob("*device*/RECORD") for line in path.read_text().splitlines()]
    assert [path for path in listed if not (site / path).exists()] == []
    # The root has only the wheels, and so no C compiler for Triton.
    checked = gfxstack.check("thin", "--gpu=gfx1100")
    assert (problems(checked), verdicts(checked)) == (["run-time-compiler-tools"], {"gfx1100": "covered"})
    assert verdicts(gfxstack.check("thin", "--gpu=gfx942", status=1)) == {"gfx942": "missing"}


def test_a_wheel_that_a_package_requires_stays_installed(gfxstack, tmp_path, install):
    install("torch[device-all]", "server", more=[wheel("server", "1.0", requires=["rocm-sdk-device-gfx942"])])
    _, site = slimmed_site(gfxstack, tmp_path)
    assert [name for name in device_wheels(site) if "gfx9" in name] == ["rocm_sdk_device_gfx942"]
