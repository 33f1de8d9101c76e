"""`--format cyclonedx`, held to CycloneDX's own schema and to syft."""

import json
import os

import hip
import images
import packages
import pytest
from bases import bootstrapped
from cyclonedx.schema import SchemaVersion
from cyclonedx.validation.json import JsonStrictValidator
from engines import from_conda
from packageurl import PackageURL
from program import tool
from samples import hostile_image, image, python_package


def bill(gfxstack, *arguments, **options):
    text = gfxstack("check", *arguments, "--format=cyclonedx", status=None, **options).stdout
    assert JsonStrictValidator(SchemaVersion.V1_6).validate_str(text) is None
    return json.loads(text)


def properties(component, name):
    return [each["value"] for each in component["properties"] if each["name"] == f"gfxstack:{name}"]


def test_a_package_serves_the_gpus_for_which_all_its_code_is_there(gfxstack):
    files = python_package("Fast_Ops", "1.2+rocm7", a="gfx942 gfx1100", b="gfx942") | python_package("plain", "2")
    document = bill(gfxstack, image(gfxstack, "image", files), "--gpu=gfx942,gfx1100")
    assert [
        (each["purl"], properties(each, "target"), properties(each, "serves")) for each in document["components"]
    ] == [
        ("pkg:pypi/fast-ops@1.2%2Brocm7", ["gfx1100", "gfx942"], ["gfx942"]),
        ("pkg:pypi/plain@2", [], []),
    ]
    subject = document["metadata"]["component"]
    assert [properties(subject, f"verdict:{gpu}") for gpu in ("gfx942", "gfx1100")] == [["covered"], ["missing"]]


def test_a_package_for_two_architectures_is_two_components(gfxstack):
    stanzas = [
        f"Package: z\nStatus: install ok installed\nArchitecture: {cpu}\nVersion: 1:2+b\n" for cpu in ("amd64", "i386")
    ]
    files = {"var/lib/dpkg/status": "\n".join(stanzas).encode(), "etc/os-release": b'ID=ubuntu\nVERSION_ID="24.04"\n'}
    files |= {"var/lib/dpkg/info/z:i386.list": b"/.\n", "var/lib/dpkg/info/z:amd64.list": b"/.\n/z.so\n"}
    components = bill(gfxstack, image(gfxstack, "image", files | {"z.so": hip.library("gfx942")}))["components"]
    assert {each["purl"]: properties(each, "serves") for each in components} == {
        "pkg:deb/ubuntu/z@1:2%2Bb?arch=amd64&distro=ubuntu-24.04": ["gfx942"],
        "pkg:deb/ubuntu/z@1:2%2Bb?arch=i386&distro=ubuntu-24.04": [],
    }


def test_a_distribution_whose_metadata_is_one_file(gfxstack):
    files = {"usr/lib/python3/dist-packages/old-1.0.egg-info": b"Name: old\nVersion: 1.0\n"}
    assert [each["purl"] for each in bill(gfxstack, image(gfxstack, "image", files))["components"]] == [
        "pkg:pypi/old@1.0"
    ]


def test_odd_names_and_lone_packages_give_valid_documents(gfxstack, tmp_path):
    assert bill(gfxstack, hostile_image(gfxstack))["components"] == []
    (odd,) = bill(gfxstack, image(gfxstack, "odd", python_package("a@b?c", "1 #2")))["components"]
    assert PackageURL.from_string(odd["purl"])[2:4] == ("a@b?c", "1 #2")
    files = {"opt/ops.so": hip.library("gfx942")}
    lone = {
        "deb": packages.deb(tmp_path / "d", files),
        "rpm": packages.rpm(tmp_path / "r", files),
        "conda": packages.conda(files),
    }
    for kind, content in lone.items():
        (tmp_path / f"ops.{kind}").write_bytes(content)
        (component,) = bill(gfxstack, f"ops.{kind}")["components"]
        assert (PackageURL.from_string(component["purl"]).type, properties(component, "serves")) == (kind, ["gfx942"])


def identities(document):
    """What names each package. syft also notes its source package, and takes the release's point number from Debian."""
    purls = [PackageURL.from_string(each["purl"]) for each in document["components"] if "purl" in each]
    kept = [purl for purl in purls if purl.type in ("deb", "rpm", "pypi")]
    return sorted((*purl[:4], purl.qualifiers.get("arch"), purl.qualifiers.get("epoch")) for purl in kept)


@pytest.mark.slow
def test_the_packages_of_a_real_image_are_those_that_syft_finds(gfxstack, tmp_path):
    """The image is Debian with its own Python packages, a second layer that pip filled, and a real rpm database."""
    root = tmp_path / "more"
    tool("uv", "pip", "install", "--target", root / "opt/site", "numpy", "requests", "ruamel.yaml", "typing_extensions")
    (tmp_path / "ops.rpm").write_bytes(packages.rpm(tmp_path / "r", {"opt/ops.so": hip.library("gfx942")}))
    tool("rpm", "--root", root, "--dbpath", "/var/lib/rpm", "--install", "--nodeps", tmp_path / "ops.rpm")
    tool("tar", "-cf", tmp_path / "more.tar", "-C", root, ".")
    base = bootstrapped("bookworm", "ca-certificates", "curl", "dnf", "gpg", "gpg-agent", "rpm", "zypper")
    images.layout(tmp_path / "image", base.read_bytes(), (tmp_path / "more.tar").read_bytes(), compress=bytes)
    offline = {**os.environ, "SYFT_CHECK_FOR_APP_UPDATE": "false"}
    theirs = json.loads(tool(from_conda("syft"), f"oci-dir:{tmp_path}/image", "-o", "cyclonedx-json", env=offline))
    ours = identities(bill(gfxstack, "image"))
    assert {each[0] for each in ours} == {"deb", "rpm", "pypi"} and len(ours) > 150
    assert ours == identities(theirs)
