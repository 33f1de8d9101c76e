"""`check --each`: many images or saved reports, in one table."""

import json

import markdown_reader as markdown
import pytest
from browser import chromium
from samples import HOSTILE_NAMES, hostile_image, image, programs, python_package, save_report, unloadable

POOLS = ["--pool", "training=mi300x,mi250x", "--pool", "desks=7900xtx"]
TABLE = [
    ["image", "training", "desks", "findings"],
    ["all", "covered", "covered", "0 errors, 0 warnings"],
    ["instinct", "covered", "missing", "1 error, 0 warnings"],
    ["half", "missing", "covered", "1 error, 0 warnings"],
]


@pytest.fixture
def fleet(gfxstack):
    base = {"opt/base": bytes(1000)}
    lists = {"all": "gfx90a gfx942 gfx1100", "instinct": "gfx90a gfx942", "half": "gfx942 gfx1100"}
    return [image(gfxstack, name, base, programs(app=targets), compress=bytes) for name, targets in lists.items()]


def without_scan(report):
    return {key: value for key, value in report.items() if key != "scan"}


def test_a_pool_is_served_as_well_as_its_worst_gpu(gfxstack, fleet):
    text = gfxstack("check", "--each", *fleet, *POOLS, status=1).stdout
    table = text[text.index("image   ") :].splitlines()[:4]
    assert [line.split(maxsplit=3) for line in table] == TABLE
    assert "half:\nerror[missing-gpu-code]" in text
    assert markdown.table(gfxstack("check", "--each", *fleet, *POOLS, "--format=markdown", status=1).stdout) == TABLE
    assert gfxstack.check("--each", *fleet, *POOLS, status=1)["pools"] == [
        {"name": "training", "gpus": ["gfx942", "gfx90a"], "verdicts": ["covered", "covered", "missing"]},
        {"name": "desks", "gpus": ["gfx1100"], "verdicts": ["covered", "missing", "covered"]},
    ]
    gfxstack("check", "--each", *fleet, "--gpu=mi300x")


def test_each_report_is_the_ordinary_one_and_a_shared_layer_is_read_once(gfxstack, fleet):
    reports = gfxstack.check("--each", *fleet, "--gpu=gfx90a", "--no-cache", status=1)["images"]
    assert [report["scan"]["layers_read"] for report in reports] == [2, 1, 1]
    assert not (gfxstack.folder / "cache").exists()
    alone = [gfxstack.check(name, "--gpu=gfx90a", status=None) for name in fleet]
    assert list(map(without_scan, reports)) == list(map(without_scan, alone))


def test_a_layer_that_only_later_images_share_is_read_once(gfxstack, fleet):
    shared = {f"opt/{number}": b"x" for number in range(5000)}
    more = [image(gfxstack, f"more{number}", shared, {"n": bytes(number)}, compress=bytes) for number in range(4)]
    reports = gfxstack.check("--each", fleet[0], *more)["images"]
    assert sum(report["scan"]["layers_read"] for report in reports[1:]) == 5


def test_with_no_gpu_named_each_image_is_judged_for_its_label(gfxstack):
    names = [image(gfxstack, gpu, programs(app=gpu), labels={"gfxstack.gpus": gpu}) for gpu in ("gfx942", "gfx1100")]
    rows = markdown.table(gfxstack("check", "--each", *names, "--format=markdown").stdout)
    assert [row[1:3] for row in rows] == [["gfx942", "gfx1100"], ["covered", "not judged"], ["not judged", "covered"]]


def test_an_unreadable_image_does_not_hide_the_others(gfxstack, fleet):
    (gfxstack.folder / "cut.json").write_text('{"schema": 1,')
    result = gfxstack("check", "--each", "oci:absent", fleet[0], "cut.json", *POOLS, "--format=json", status=2)
    report = json.loads(result.stdout)
    assert [each["artifact"]["name"] for each in report["images"]] == ["all"]
    assert [each["name"] for each in report["unreadable"]] == ["oci:absent", "cut.json"]
    assert "error: oci:absent: there is no such folder" in result.stderr
    # A saved run keeps them, so it cannot pass later.
    (gfxstack.folder / "fleet.json").write_text(result.stdout)
    assert "oci:absent   unreadable" in gfxstack("check", "--each", "fleet.json", status=2).stdout


def test_saved_reports_give_what_their_images_do(gfxstack, fleet):
    names = [*fleet, image(gfxstack, "broken", unloadable("libabsent.so.1"), python_package("a", "1", b="gfx90a"))]
    gpus = "--gpu=mi300x,mi250x,7900xtx"
    saved = [save_report(gfxstack, "first.json", "--each", *names[:2], gpus)]
    saved += [save_report(gfxstack, f"{name}.json", name, gpus) for name in names[2:]]
    direct, again = (gfxstack.check("--each", *each, gpus, status=1)["images"] for each in (names, saved))
    assert list(map(without_scan, again)) == list(map(without_scan, direct))
    for form in ("text", "html", "markdown", "sarif", "cyclonedx"):
        first, second = (gfxstack("check", name, gpus, "--format", form, status=1) for name in ("broken", saved[-1]))
        assert first.stdout == second.stdout
    assert (
        markdown.table(gfxstack("check", "--each", *saved, *POOLS, "--format=markdown", status=1).stdout)[:4] == TABLE
    )
    narrowed = gfxstack.check("half.json", "--gpu=7900xtx")
    assert [row["by_target"] for row in narrowed["matrix"]] == [{"gfx1100": "covered"}]
    assert "it was not made for gfx950" in gfxstack("check", "--each", "half.json", "--gpu=gfx950", status=2).stdout


def test_an_ignore_is_unused_only_if_no_image_uses_it(gfxstack, fleet):
    def rules(*flags):
        reports = gfxstack.check("--each", *fleet, "--ignore=missing-gpu-code", *flags)["images"]
        return [[each["rule"] for each in report["findings"] if each["rule"] != "other-gpus"] for report in reports]

    assert rules("--gpu=gfx90a") == [[], [], ["missing-gpu-code"]]
    assert rules("--gpu=gfx942") == [["unused-ignore"]] * 3


def test_each_image_has_its_own_baseline(gfxstack):
    old, other = (image(gfxstack, name, programs(app="gfx906")) for name in ("app:1", "other:1"))
    save_report(gfxstack, "baseline.json", "--each", old, "--gpu=gfx942")
    newer = image(gfxstack, "app:2", programs(app="gfx906"))
    gfxstack("check", "--each", old, newer, "--gpu=gfx942", "--baseline=baseline.json")
    gfxstack("check", "--each", newer, other, "--gpu=gfx942", "--baseline=baseline.json", status=1)


@pytest.mark.parametrize(
    ("flags", "complaint"),
    [
        (["--pool=a=gfx942"], "--pool needs --each"),
        (["--each", "--pool=gfx942"], "write NAME=LIST"),
        (["--each", "--pool=a="], "write NAME=LIST"),
        (["--each", "--pool=a=gfx942", "--pool=a=gfx90a"], "named twice"),
        (["--each", "--pool=a=mi999"], "mi999"),
        (["--each", "--format=cyclonedx"], "describes one artifact"),
        (["--each", "--site=nowhere"], "nowhere"),
    ],
)
def test_bad_options_are_refused_before_anything_is_read(gfxstack, flags, complaint):
    assert complaint in gfxstack.refusal("check", "oci:absent", *flags)


def test_names_from_images_stay_text_in_markdown(gfxstack):
    name = "a|b`` [x](y) <b>@team :+1: www.example.com *c* \\|\n```\n# d"
    package = python_package("p`|<i>", "1|[a](b)", ops="gfx906")
    names = [hostile_image(gfxstack), image(gfxstack, name, package, {"opt/```\n```\n<b>.so": b"\x7fELF\2\1\1"})]
    harmless = {"body", "h3", "p", "table", "thead", "tbody", "tr", "th", "td", "code", "strong", "pre"}
    for arguments in (["check", "--each", *names], ["check", names[0]], ["check", names[1]], ["diff", *names]):
        text = gfxstack(*arguments, "--gpu=gfx942", "--format=markdown", "--verbose", status=None).stdout
        assert markdown.tags(text) <= harmless
        assert len({len(row) for row in markdown.table(text)}) == 1
        outside_code = "".join(each.tail or "" for each in markdown.parsed(text).iter("code"))
        assert not set(outside_code) & set("@[<`")
    rows = markdown.table(gfxstack("check", "--each", name, "--format=markdown", status=None).stdout)
    assert rows[1][0] == name.replace("|", "\\x7c").replace("\n", "\\x0a")


def test_the_table_in_a_browser(gfxstack, fleet):
    names = [*fleet, hostile_image(gfxstack), "oci:<b>absent"]
    gfxstack("check", "--each", *names, *POOLS, "--format=html", "--output=fleet.html", status=2)
    with chromium() as page:
        page.open(gfxstack.folder / "fleet.html", width=380)
        rows = page.each("#fleet tr", "[...e.cells].map(cell => cell.textContent)")
        assert rows[:4] == TABLE
        assert [row[:2] for row in rows[4:]] == [[names[3], "missing"], [names[4], "unreadable"]]
        colours = page.each("#fleet tr:nth-child(3) td", "getComputedStyle(e).backgroundColor")
        assert len(set(colours)) == 3
        assert page.each("#legend dt") == ["missing, no", "covered, yes"]
        assert page.each("script, img, svg, i") == [] and len(page.seen("Network.requestWillBeSent")) == 1
        assert HOSTILE_NAMES[0] in page.evaluate("document.body.textContent")
        assert page.evaluate("document.documentElement.scrollWidth <= innerWidth")
