"""SARIF, against the schema that OASIS publishes."""

import json
import re
from urllib.parse import unquote_to_bytes

import pytest
from samples import HOSTILE_NAMES, hostile_image, image, programs, python_package, save_report


@pytest.fixture
def results(gfxstack, validator):
    """The results of a check, after the tests that every log must pass."""

    def run_check(*arguments, status=1):
        log = json.loads(gfxstack("check", *arguments, "--format", "sarif", status=status).stdout)
        validator.validate(log)
        (run,) = log["runs"]
        for result in run["results"]:
            assert run["tool"]["driver"]["rules"][result["ruleIndex"]]["id"] == result["ruleId"]
            assert re.fullmatch(r"(?!/)([\w.~/-]|%[0-9A-F]{2})+", uri(result["locations"][0]), re.ASCII)
        assert len({fingerprint(result) for result in run["results"]}) == len(run["results"])
        return run["results"]

    return run_check


def uri(location):
    return location["physicalLocation"]["artifactLocation"]["uri"]


def fingerprint(result):
    return result["partialFingerprints"]["primaryLocationLineHash"]


def gaps(results):
    return [result for result in results if result["ruleId"] == "missing-gpu-code"]


def test_hostile_names_survive_as_uris_and_make_no_links(gfxstack, results):
    found = gaps(results(hostile_image(gfxstack), "--gpu", "gfx942"))
    places = [place for result in found for place in result["locations"] + result.get("relatedLocations", [])]
    assert {unquote_to_bytes(uri(place)) for place in places} == {
        f"opt/{name}".encode(errors="surrogateescape") for name in HOSTILE_NAMES
    }
    (result,) = gaps(results(image(gfxstack, "one", programs(**{"{0}[x](y)\n": "gfx906"})), "--gpu", "gfx942"))
    assert result["message"]["text"].startswith(r"/opt/{{0}}\[x\](y)\\x0a has no code")


def test_a_finding_with_no_path_is_placed_at_the_artifact(gfxstack, results):
    (result,) = results("oci:" + image(gfxstack, "empty", {}), "--gpu", "gfx942")
    assert (result["ruleId"], result["level"]) == ("no-gpu-code", "error")
    assert uri(result["locations"][0]) == "oci%3Aempty"


def test_a_healthy_image_has_an_empty_list(gfxstack, results):
    assert results(image(gfxstack, "image", programs(a="gfx942")), "--gpu", "gfx942", status=0) == []


def test_an_alert_keeps_its_fingerprint_across_versions(gfxstack, results):
    (old,) = gaps(results(image(gfxstack, "old", python_package("ops", "1", a="gfx906")), "--gpu", "gfx942"))
    (new,) = gaps(results(image(gfxstack, "new", python_package("ops", "2", a="gfx906", b="gfx906")), "--gpu=gfx942"))
    assert fingerprint(old) == fingerprint(new)
    assert [uri(place) for place in new["locations"] + new["relatedLocations"]] == [
        "site/ops/liba.so",
        "site/ops/libb.so",
    ]


def test_ignores_are_suppressions_and_a_baseline_gives_states(gfxstack, results):
    baseline = save_report(gfxstack, "old.json", image(gfxstack, "old", programs(a="gfx906")), "--gpu", "gfx942")
    new = image(gfxstack, "new", programs(a="gfx906", b="gfx906"))
    found = results(new, "--baseline", baseline, "--ignore", "dead-bytes", status=1)
    assert {result["ruleId"] for result in found} == {"missing-gpu-code", "unused-ignore"}
    found = results(new, "--baseline", baseline, "--ignore", "missing-gpu-code:/opt/b", status=0)
    suppression = {"kind": "external", "status": "accepted", "justification": "--ignore missing-gpu-code:/opt/b"}
    assert {uri(result["locations"][0]): (result["baselineState"], result["suppressions"]) for result in found} == {
        "opt/a": ("unchanged", []),
        "opt/b": ("new", [suppression]),
    }
