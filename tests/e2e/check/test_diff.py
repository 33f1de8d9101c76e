"""gfxstack diff."""

import json

import pytest
from samples import image, programs, python_package, save_report


def diff(gfxstack, *arguments, **options):
    return json.loads(gfxstack("diff", *arguments, "--format", "json", **options).stdout)


def changes(document):
    return {gpu["target"]: gpu["change"] for gpu in document["gpus"]}


@pytest.fixture
def pair(gfxstack):
    """The new image loses gfx90a in ops, and gains gfx942 in a program."""
    old = {**python_package("ops", "1.0", a="gfx90a gfx942"), **python_package("gone", "3"), **programs(p="gfx90a")}
    new = {**python_package("ops", "2.0", a="gfx942"), **python_package("fresh", "4"), **programs(p="gfx90a gfx942")}
    return image(gfxstack, "old", old), image(gfxstack, "new", new, {"opt/weights": bytes(2_000_000)})


def test_it_tells_gpus_packages_size_and_findings(gfxstack, pair):
    document = diff(gfxstack, *pair, "--gpu", "gfx90a,gfx942", status=1)
    assert changes(document) == {"gfx90a": "lost", "gfx942": "gained"}
    assert [(each["name"], each["change"], each["old"], each["new"]) for each in document["packages"]] == [
        ("fresh", "added", [], ["4"]),
        ("gone", "removed", ["3"], []),
        ("ops", "changed", ["1.0"], ["2.0"]),
    ]
    assert document["new"]["live_bytes"] - document["old"]["live_bytes"] == pytest.approx(2_000_000, abs=20_000)
    assert [(each["package"], each["gpus"]) for each in document["findings"]] == [("ops", ["gfx90a"])]
    assert [(each["paths"], each["gpus"]) for each in document["fixed"]] == [(["/opt/p"], ["gfx942"])]

    text = " ".join(gfxstack("diff", *pair, "--gpu", "mi250x,gfx942", status=1).stdout.split())
    for part in ["lost gfx90a (MI250X) covered -> missing", "changed ops (python) 1.0 -> 2.0", "(+2.0 MB)"]:
        assert part in text
    assert text.endswith(" a regression")


def test_only_the_gpus_asked_about_count(gfxstack, pair):
    assert diff(gfxstack, *pair, "--gpu", "gfx942")["regression"] is False
    assert changes(diff(gfxstack, *pair, status=1)) == {"gfx90a": "lost", "gfx942": "gained"}


def test_faults_that_were_there_before_are_no_regression(gfxstack, pair):
    text = gfxstack("diff", pair[0], pair[0], "--gpu", "gfx1100").stdout
    assert "GPUs: no change for gfx1100; others were not judged\npackages: no change\n" in text
    assert text.endswith("new findings: none\n\nno regression\n")


def test_saved_reports_give_the_same_answer(gfxstack, pair):
    both = ["--gpu", "gfx90a,gfx942"]
    saved = [save_report(gfxstack, f"{name}.report", name, *both) for name in pair]
    expected = diff(gfxstack, *pair, *both, status=1)
    for sides in (saved, [saved[0], pair[1]], [pair[0], saved[1]]):
        assert diff(gfxstack, *sides, status=1) == expected
    assert diff(gfxstack, *saved, "--gpu", "gfx942") == diff(gfxstack, *pair, "--gpu", "gfx942")
    refusal = gfxstack.refusal("diff", *saved, "--gpu", "gfx1100")
    assert "old.report: the report of old: it was not made for gfx1100" in refusal


def test_a_label_on_one_side_holds_for_both(gfxstack):
    plain = image(gfxstack, "plain", programs(a="gfx906"))
    labelled = image(gfxstack, "labelled", programs(a="gfx906"), labels={"gfxstack.gpus": "gfx942"})
    for sides in ([plain, labelled], [labelled, plain]):
        document = diff(gfxstack, *sides)
        assert (changes(document), document["findings"], document["fixed"]) == ({"gfx942": "same"}, [], [])


def test_a_new_error_is_a_regression_unless_it_is_ignored(gfxstack):
    sides = image(gfxstack, "old", programs(a="gfx906")), image(gfxstack, "new", programs(a="gfx906", b="gfx906"))
    assert changes(diff(gfxstack, *sides, "--gpu", "gfx942", status=1)) == {"gfx942": "same"}
    document = diff(gfxstack, *sides, "--gpu", "gfx942", "--ignore", "missing-gpu-code:/opt/b")
    assert [finding["ignored"] for finding in document["findings"]] == [True]


def test_lone_files_are_compared_whatever_their_names(gfxstack, tmp_path):
    for name in ("a.so", "b.so"):
        (tmp_path / name).write_bytes(programs(a="gfx906")["opt/a"])
    assert diff(gfxstack, "a.so", "b.so", "--gpu", "gfx942")["findings"] == []


def test_bad_sides_are_refused(gfxstack, tmp_path, pair):
    (tmp_path / "other.json").write_text('{"name": "x"}')
    assert "other.json is not a report of gfxstack check" in gfxstack.refusal("diff", "other.json", pair[1])
    assert "only one of OLD and NEW" in gfxstack.refusal("diff", "-", "-")
    assert "NEW is required" in gfxstack.refusal("diff", pair[0])
