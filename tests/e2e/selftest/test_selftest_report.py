"""gfxstack selftest report, on lines that the tests write."""

import gzip
import json

import pytest
from selftests import GB, line, report, said, verdicts

HEALTHY = "".join(line(f"n{index}", speed=(48 + index) * GB) for index in (1, 2, 3, 4))
LINK = "gpu0-to-gpu1/kernel"


@pytest.fixture
def baseline(gfxstack):
    report(gfxstack, HEALTHY, "--write-baseline", "usual.json")
    return "--baseline", "usual.json"


def test_healthy_nodes_are_quiet(gfxstack, baseline):
    document = report(gfxstack, HEALTHY, *baseline, "--nodes", "n[1-4]", "--fail-on", "warning")
    assert (verdicts(document), said(document)) == ({"passed": "n[1-4]"}, [])
    assert document["setups"][0]["bytes_per_second"][LINK] == 50 * GB


@pytest.mark.parametrize(
    ("kind", "rule"),
    [
        ("data", "wrong-data"),
        ("launch", "failed-launch"),
        ("no-gpu", "no-gpu"),
        ("hang", "unfinished"),
        ("new", "unfinished"),
    ],
)
def test_failures_fold_and_explain_knows_them(gfxstack, kind, rule):
    broken = "".join(line(node, failures=[(kind, LINK, "it broke")]) for node in ("n5", "n6"))
    document = report(gfxstack, HEALTHY + broken, status=1)
    assert verdicts(document) == {"wrong": "n[5-6]", "passed": "n[1-4]"}
    (finding,) = document["findings"]
    assert (finding["rule"], finding["nodes"]) == (f"selftest-{rule}", ["n5", "n6"])
    assert finding["help"] in " ".join(gfxstack("explain", finding["rule"]).stdout.split())


def test_a_second_line_does_not_hide_a_failure(gfxstack):
    text = line("n1", failures=[("data", LINK, "wrong")]) + HEALTHY
    assert verdicts(report(gfxstack, text, status=1))["wrong"] == "n1"


def test_a_slow_node_stands_out_among_its_peers(gfxstack):
    text = HEALTHY + line("n5", rates={LINK: 25 * GB, "host-to-gpu0/dma": 40 * GB}) + line("n6", rates={LINK: None})
    assert said(report(gfxstack, text)) == [
        f"warning[selftest-below-peers]: n6: {LINK} could not be measured, against the peers' 50.0 GB/s",
        f"warning[selftest-below-peers]: n5: {LINK} is 25.0 GB/s, 50% below the peers' 50.0 GB/s; "
        "also host-to-gpu0/dma",
    ]
    assert verdicts(report(gfxstack, text, "--fail-on", "warning", status=1))["slow"] == "n[5-6]"
    assert verdicts(report(gfxstack, text, "--tolerance", "60%"))["slow"] == "n6"


@pytest.mark.parametrize("unlike", [{"model": "MI210", "gpus": 1}, {"size": 16}, {"rounds": 1}])
def test_unlike_nodes_are_not_compared(gfxstack, baseline, unlike):
    text = HEALTHY + line("n5", speed=GB, **unlike)
    assert said(report(gfxstack, text)) == []
    (finding,) = said(report(gfxstack, text, *baseline))
    assert finding.startswith("warning[selftest-no-baseline]: n5: ")


def test_only_a_baseline_shows_that_all_are_slow(gfxstack, baseline):
    text = "".join(line(f"n{index}", speed=44 * GB) for index in range(4))
    assert said(report(gfxstack, text)) == []
    (finding,) = said(report(gfxstack, text, *baseline, status=1))
    assert finding.startswith("error[selftest-below-baseline]: n[0-3] (4 nodes): ") and "12% below" in finding
    assert said(report(gfxstack, line("n1", speed=46 * GB), *baseline)) == []


def test_a_lost_gpu_is_noticed(gfxstack, baseline):
    start = "error[selftest-fewer-gpus]: n5: 1 x MI300X (gfx942), where"
    assert said(report(gfxstack, HEALTHY + line("n5", gpus=1), status=1)) == [f"{start} peers have 2"]
    assert said(report(gfxstack, line("n5", gpus=1), *baseline, status=1)) == [f"{start} the baseline has 2"]
    assert said(report(gfxstack, HEALTHY + line("n5", gpus=4))) == []


def test_a_baseline_takes_only_nodes_that_pass_and_keeps_other_setups(gfxstack, baseline, tmp_path):
    report(gfxstack, line("small", gpus=1), "--write-baseline", "small.json")
    bad = line("n5", speed=GB) + line("n6", speed=GB, failures=[("data", LINK, "wrong")])
    report(gfxstack, HEALTHY + bad, "--baseline", "small.json", "--write-baseline", "both.json", status=1)
    setups = json.loads((tmp_path / "both.json").read_text())["setups"]
    assert [(each["gpus"], each["nodes"]) for each in setups] == [(1, 1), (2, 4)]
    assert said(report(gfxstack, HEALTHY + line("small", gpus=1), "--baseline", "both.json")) == []
    report(gfxstack, bad, *baseline, "--write-baseline", "none.json", status=1)
    assert not (tmp_path / "none.json").exists()


def test_silent_nodes_are_named(gfxstack):
    text = HEALTHY + line("n5.cluster.example")
    document = report(gfxstack, text, env={"SLURM_JOB_NODELIST": "n[1-11],r[1-2]x[08-10] login"}, status=1)
    assert verdicts(document) == {"silent": "login,n[6-11],r1x[08-10],r2x[08-10]", "passed": "n[1-5]"}
    assert verdicts(report(gfxstack, "srun: error\n", "--nodes", "n1", status=1)) == {"silent": "n1"}
    assert "would go unnoticed" in gfxstack("selftest", "report", "-", stdin=text.encode()).stdout


def test_labels_other_output_and_pieces_are_tolerated(gfxstack):
    pieces = [
        [text[at : at + 1024] for at in range(0, len(text), 1024)] for text in (line(n, gpus=8)[:-1] for n in "ab")
    ]
    mixed = "".join(f" 0: {a}\n 0: a warning {{}}\n10: {b}\r\n" for a, b in zip(*pieces, strict=True))
    noise = 'srun: job 7 queued\n\udcff\0\n{"loss": 1}\n12:00:01 '
    document = report(gfxstack, mixed + noise + line("c", gpus=8)[:-1])
    assert (verdicts(document), said(document)) == ({"passed": "a,b,c"}, [])


@pytest.mark.parametrize(
    "damaged",
    [
        line("n5")[:200],
        "3: " + line("n5")[:-2] + "\n",
        line("n5")[:-2] + ',"checksum":"00000000"}\n',
        line("n5", rates={LINK: "fast"}),
        line("n5", rates={LINK: -1}),
        line("n5", gpus=0),
    ],
    ids=["cut", "cut-labelled", "checksum", "text", "negative", "nothing-tested"],
)
def test_a_damaged_line_is_never_a_pass(gfxstack, damaged):
    document = report(gfxstack, damaged + HEALTHY, "--nodes", "n[1-5]", status=1)
    assert said(document) == ["error[selftest-damaged-line]: n5: the line is cut or altered"]
    assert verdicts(document) == {"silent": "n5", "passed": "n[1-4]"}


def test_a_line_with_no_name_left_is_an_error(gfxstack):
    assert "cut before its node's name" in said(report(gfxstack, HEALTHY + line("n5")[:35], status=1))[0]


def test_text_from_nodes_cannot_drive_a_terminal(gfxstack, tmp_path):
    (tmp_path / "a").write_text(line("n\x1b[2J", failures=[("data", "\x1b", "\x1b")]))
    (tmp_path / "b").write_text(line("m", model="\x1b", rates={"\x1b": GB}))
    text = gfxstack("selftest", "report", "a", "b", status=1).stdout
    assert "\x1b" not in text and "n\\x1b[2J" in text


def test_bad_input_is_refused(gfxstack, tmp_path):
    (tmp_path / "lines").write_text(HEALTHY)
    (tmp_path / "other").write_text('{"schema": 1}')
    for flags, complaint in [
        ([], "name the files"),
        (["-"], "no line of the self-test"),
        (["absent"], "absent"),
        (["lines", "--baseline", "other"], "not a baseline"),
        (["lines", "--tolerance", "100"], "from 0 to 99"),
        (["lines", "--nodes", "n[1-"], "unmatched bracket"),
        (["lines", "--nodes", "n]"], "unmatched bracket"),
        (["lines", "--nodes", "n[5-1]"], "not a range"),
        (["lines", "--nodes", ","], "is empty"),
        (["lines", "--nodes", "n[1-2000]x[1-2000]"], "more than"),
    ]:
        assert complaint in gfxstack.refusal("selftest", "report", *flags)


FAILING = json.loads(line("n9", failures=[("data", LINK, 'a "}" was changed')], checksum="00000000"))


@pytest.mark.parametrize("label", ["", " 3: "])
@pytest.mark.parametrize("style", [{}, {"sort_keys": True}, {"indent": 2}, {"indent": 0, "sort_keys": True}])
def test_a_result_is_read_in_any_spacing_and_order(gfxstack, style, label):
    rewritten = "".join(f"{label}{each}\n" for each in json.dumps(FAILING, **style).splitlines())
    document = report(gfxstack, HEALTHY + 'some {"other output\n' + rewritten + "done }\n" + rewritten, status=1)
    assert verdicts(document) == {"wrong": "n9", "passed": "n[1-4]"}
    assert len(document["findings"]) == 1
    cut = report(gfxstack, HEALTHY + rewritten[:-12], status=1)
    assert [finding["rule"] for finding in cut["findings"]] == ["selftest-damaged-line"]


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (b"", " (it is empty)"),
        (b"srun: error\n", ""),
        (line("n9").encode("utf-16"), " (it is in UTF-16)"),
        (gzip.compress(line("n9").encode(), mtime=0), " (it is compressed)"),
    ],
)
def test_a_file_with_no_result_is_named(gfxstack, tmp_path, data, cause):
    (tmp_path / "n9.log").write_bytes(data)
    document = report(gfxstack, HEALTHY, "n9.log", status=1)
    assert said(document) == [f"error[selftest-empty-log]: there is no result in n9.log{cause}"]
