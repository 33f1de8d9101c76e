"""The HTML report, as a real browser shows it."""

import re

import pytest
from browser import chromium
from samples import HOSTILE_NAMES, hostile_image, image, programs, python_package


@pytest.fixture(scope="module")
def page():
    with chromium() as opened:
        yield opened


def write_page(gfxstack, *arguments, status=1):
    gfxstack("check", *arguments, "--format", "html", "--output", "report.html", status=status)
    return gfxstack.folder / "report.html"


def layered_image(gfxstack):
    first = {"opt/kept": bytes(100_000), "opt/gone": bytes(300_000)}
    second = {"opt/.wh.gone": b"", "opt/more": bytes(150_000), **programs(copy="gfx906")}
    return image(gfxstack, "image", first, second, python_package("ops", "1.2", a="gfx942 gfx906"))


def contrast(*colours):
    def luminance(colour):
        parts = [int(part) / 255 for part in re.findall(r"\d+", colour)[:3]]
        linear = [part / 12.92 if part <= 0.04045 else ((part + 0.055) / 1.055) ** 2.4 for part in parts]
        return sum(weight * part for weight, part in zip((0.2126, 0.7152, 0.0722), linear, strict=True))

    darker, lighter = sorted(map(luminance, colours))
    return (lighter + 0.05) / (darker + 0.05)


def test_the_page_shows_the_matrix_the_findings_and_sizes_to_scale(gfxstack, page):
    arguments = [layered_image(gfxstack), "--gpu", "mi300x,gfx906"]
    size = gfxstack.check(*arguments, status=1)["size"]
    page.open(write_page(gfxstack, *arguments))
    rows = page.each("#matrix tr", "[...e.cells].map(cell => cell.innerText.trim())")
    assert rows[:2] == [["", "gfx942\nMI300X", "gfx906"], ["verdict", "missing", "covered"]]
    assert sorted(rows[2:]) == [["/opt/copy", "no", "yes"], ["ops 1.2", "yes", "yes"]]
    assert "/opt/copy has no code for gfx942" in page.each("article.error", "e.innerText")[0]

    share = "e.getBoundingClientRect().width / e.parentNode.getBoundingClientRect().width"
    live = [layer["live_bytes"] / 400_000 for layer in size["layers"]]
    assert page.each("#by-layer .bar .live", share) == pytest.approx(live, abs=0.005)
    assert page.each("#by-layer .bar .dead", share) == pytest.approx([0.75], abs=0.005)
    assert page.each("#by-gpu .measure > :first-child") == ["gfx906", "gfx942"]
    by_target = size["by_target"]
    assert page.each("#by-gpu .live", share) == pytest.approx([1, by_target["gfx942"] / by_target["gfx906"]], abs=0.005)


def test_hostile_names_stay_text_and_fit_a_phone(gfxstack, page):
    path = write_page(gfxstack, hostile_image(gfxstack), "--gpu", "rdna3,cdna2,cdna3")
    page.open(path, width=360)
    assert page.each("script, img, svg, i, a, link, iframe, [onload], [onerror]") == []
    assert [request["request"]["url"] for request in page.seen("Network.requestWillBeSent")] == [path.as_uri()]
    assert page.seen("Log.entryAdded") == []
    assert page.each("h1") == ["<i>mage: 1"]
    spelt = {"\x1b": r"\x1b", "\n": r"\x0a", "\u202e": r"\xe2\x80\xae", "\udcff": r"\xff"}
    assert set(page.each("article li")) == {"/opt/" + name.translate(str.maketrans(spelt)) for name in HOSTILE_NAMES}
    assert page.evaluate("document.documentElement.scrollWidth") == 360
    assert page.each(".scroll", "e.scrollWidth > e.clientWidth") == [True]


@pytest.mark.parametrize(("scheme", "is_dark"), [("light", False), ("dark", True)])
def test_all_text_is_legible_in_both_schemes(gfxstack, page, scheme, is_dark):
    page.open(write_page(gfxstack, layered_image(gfxstack), "--gpu", "gfx942,gfx906"), scheme=scheme)
    ground = "getComputedStyle(e.closest('td.bad, td.weak, td.good, article, body')).backgroundColor"
    pairs = page.each("h1, h3, p, small, code, td, th, summary", f"[getComputedStyle(e).color, {ground}]")
    assert min(contrast(*pair) for pair in pairs) >= 4.5
    assert (contrast(pairs[0][1], "rgb(0, 0, 0)") < 2) == is_dark


def test_ignored_findings_are_folded_away_with_their_reason(gfxstack, page):
    page.open(write_page(gfxstack, layered_image(gfxstack), "--gpu=gfx942", "--ignore=missing-gpu-code", status=0))
    assert page.each("body > article.error") == []
    assert "ignored: --ignore missing-gpu-code" in page.each("details article.error")[0]


def test_an_empty_image_has_a_page_too(gfxstack, page):
    page.open(write_page(gfxstack, image(gfxstack, "empty", {}), status=0))
    assert "It has no code for any AMD GPU." in page.each("p")
    assert page.each("#by-layer .measure > :nth-child(2)") == ["0 B"]
