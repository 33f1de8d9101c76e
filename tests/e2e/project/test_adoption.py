"""Baselines, ignores and the first screen: living with an image that has findings."""

import json

import hip
import images
import pytest
from reports import only, problems, verdicts
from samples import hostile_image, image, programs, python_package, save_report
from specs import build, write_spec

GAP = "missing-gpu-code"


def open_findings(report):
    """The errors and warnings that count."""
    return [
        (finding["rule"], finding["package"] or "".join(finding["paths"]), *finding["gpus"])
        for finding in report["findings"]
        if finding["severity"] != "note" and not finding["ignored"] and not finding["in_baseline"]
    ]


def needing_libm():
    return hip.link(hip.compile_hip("gfx90a", "gfx942", "gfx1030"), flags=("-shared", "-Wl,--no-as-needed", "-lm"))


def against(gfxstack, old_files, new_files, *arguments, status):
    baseline = save_report(gfxstack, "old.json", image(gfxstack, "old", old_files), *arguments)
    new = image(gfxstack, "new", new_files)
    return open_findings(gfxstack.check(new, "--baseline", baseline, *arguments, status=status))


def with_ignores(gfxstack, *entries, status):
    """Checks a package of two files that both lack two GPUs."""
    text = "".join(f"[[check.ignore]]\nrule = '{GAP}'\nreason = 'unused'\n{entry}\n" for entry in entries)
    (gfxstack.folder / "c.toml").write_text(text)
    name = image(gfxstack, "image", python_package("my_ops", "1", a="gfx906", b="gfx906"))
    return gfxstack.check(name, "--gpu", "gfx90a:xnack+,gfx1100", "--config", "c.toml", status=status)


def test_a_baseline_follows_a_package_through_versions_and_paths(gfxstack):
    old, new = python_package("ops", "1", a="gfx906"), python_package("ops", "2", b="gfx906", c="gfx906")
    assert against(gfxstack, old, new, "--gpu", "gfx942", status=0) == []
    text = gfxstack("check", "new", "--baseline", "old.json").stdout
    assert "error[" not in text
    assert text.endswith("0 errors, 0 warnings, 1 in the baseline (see --verbose)\n")


def test_files_of_no_package_are_told_apart_by_path(gfxstack):
    new = programs(a="gfx906", b="gfx906")
    assert against(gfxstack, programs(a="gfx906"), new, "--gpu", "gfx942", status=1) == [(GAP, "/opt/b", "gfx942")]


def test_a_finding_is_new_if_it_gains_a_gpu_but_not_if_it_loses_one(gfxstack):
    better, worse = ({**programs(z="gfx906"), **python_package("ops", "1", a=has)} for has in ("gfx90a", "gfx906"))
    assert against(gfxstack, better, worse, "--gpu=gfx90a,gfx942", status=1) == [(GAP, "ops", "gfx90a", "gfx942")]
    assert against(gfxstack, worse, better, "--gpu=gfx90a,gfx942", status=0) == []


def test_a_finding_is_new_if_it_becomes_more_severe(gfxstack):
    name = image(gfxstack, "image", programs(a="gfx906", b="gfx942"))
    baseline = save_report(gfxstack, "notes.json", name)
    report = gfxstack.check(name, "--gpu", "gfx942", "--baseline", baseline, status=1)
    assert open_findings(report) == [(GAP, "/opt/a", "gfx942")]


def test_lost_coverage_fails_though_no_gpu_was_asked_about(gfxstack):
    old, new = programs(a="gfx90a gfx942"), programs(a="gfx942")
    assert against(gfxstack, old, new, status=1) == [("lost-coverage", "", "gfx90a")]
    assert open_findings(gfxstack.check("new", "--baseline", "old.json", "--gpu", "gfx942")) == []


def test_hostile_names_match_their_saved_selves(gfxstack):
    name = hostile_image(gfxstack)
    baseline = save_report(gfxstack, "old.json", name, "--gpu", "gfx942")
    assert {finding["in_baseline"] for finding in gfxstack.check(name, "--baseline", baseline)["findings"]} == {True}


def test_a_baseline_does_not_keep_an_ignore_alive(gfxstack):
    name = image(gfxstack, "image", programs(a="gfx906"))
    baseline = save_report(gfxstack, "old.json", name, "--gpu", "gfx942", "--ignore", GAP)
    assert open_findings(gfxstack.check(name, "--baseline", baseline, status=1)) == [(GAP, "/opt/a", "gfx942")]


@pytest.mark.parametrize(
    ("damage", "complaint"),
    [
        (lambda text: text[:200], "syntax error at byte"),
        (lambda text: "[]", "expected a table, found a list"),
        (lambda text: text.replace('"schema": 1', '"schema": 2'), "its schema is not 1"),
        (lambda text: text.replace('"error"', '"fatal"'), "'fatal' is not a severity"),
        (lambda text: text.replace('"findings"', '"results"'), "it has no 'findings'"),
    ],
)
def test_a_damaged_baseline_is_refused(gfxstack, tmp_path, damage, complaint):
    name = image(gfxstack, "image", programs(a="gfx906"))
    path = tmp_path / save_report(gfxstack, "old.json", name, "--gpu", "gfx942")
    path.write_text(damage(path.read_text()))
    message = gfxstack.refusal("check", name, "--baseline", "old.json")
    assert message.startswith(f"error: old.json is not a report of gfxstack check: {complaint}")


@pytest.mark.parametrize(
    "entries",
    [
        ["package = 'My-Ops'"],
        ["package = 'my.ops'"],
        ["path = '/site/my_ops'\nexpires = 2999-01-01"],
        ["path = '*/lib?.so'\ngpus = ['mi250x', 'rdna3']"],
        ["path = '*/liba.so'", "path = '*/libb.so'\ngpus = ['gfx90a']", "gpus = ['gfx1100']"],
    ],
)
def test_an_ignored_finding_stays_marked_and_leaves_the_verdict(gfxstack, entries):
    report = with_ignores(gfxstack, *entries, status=0)
    assert [(each["rule"], each["ignored"], each["ignore_reason"]) for each in report["findings"]] == [
        (GAP, True, "unused")
    ]
    assert set(verdicts(report).values()) == {"missing"}


@pytest.mark.parametrize(
    ("entry", "complaint"),
    [
        ("path = '*/liba.so'", "covers only part of a finding: not /site/my_ops/libb.so on gfx90a:xnack+"),
        ("gpus = ['gfx90a']", "covers only part of a finding: not /site/my_ops/liba.so on gfx1100"),
        ("package = 'ops'", "matches nothing"),
        ("path = '/site/my'", "matches nothing"),
        ("gpus = ['gfx90a:xnack-']", "matches nothing"),
        ("expires = 2020-02-29", "expired on 2020-02-29"),
    ],
)
def test_an_ignore_with_no_effect_is_reported(gfxstack, entry, complaint):
    report = with_ignores(gfxstack, entry, status=1)
    assert only(report, GAP)["ignored"] is False
    assert only(report, "unused-ignore")["message"] == f"c.toml:1: the ignore of {GAP} {complaint}"


def test_the_flag_takes_rules_and_a_place(gfxstack):
    arguments = [image(gfxstack, "image", python_package("ops", "1", a="gfx906"), programs(b="gfx906")), "--gpu=gfx942"]
    report = gfxstack.check(*arguments, "--ignore", f"{GAP}:ops", status=1)
    assert open_findings(report) == [(GAP, "/opt/b", "gfx942")]
    report = gfxstack.check(*arguments, "--ignore", f"{GAP},dead-byte")
    assert only(report, "unused-ignore")["help"] == "did you mean dead-bytes?"
    gfxstack("check", *arguments, "--ignore", f"{GAP},dead-bytes", "--fail-on", "warning", status=1)
    assert "--ignore cannot be ':ops'" in gfxstack.refusal("check", *arguments, "--ignore", ":ops")


def test_the_spec_in_the_working_folder_is_used_unless_another_is_named(gfxstack, tmp_path):
    arguments = ["check", image(gfxstack, "image", programs(a="gfx906")), "--gpu", "gfx942"]
    (tmp_path / "gfxstack.toml").write_text(f'name = \'x\'\n[[check.ignore]]\nrule = \'{GAP}\'\nreason = """a\nb"""')
    result = gfxstack(*arguments, "--verbose")
    assert result.stderr == "using the check settings of ./gfxstack.toml\n"
    assert "  ignored: a b\n" in result.stdout
    assert gfxstack(*arguments, "--config", "/dev/null", status=1).stderr == ""
    assert "none.toml" in gfxstack.refusal(*arguments, "--config", "none.toml")


@pytest.mark.parametrize(
    ("text", "complaint"),
    [
        ("[[check.ignore]]\nrule = 'a'", "c.toml:1: check.ignore.reason is missing"),
        ("[[check.ignore]]\nrule = 'a'\nreason = ' '", "c.toml:3: check.ignore.reason is empty"),
        ("[[check.ignore]]\nreason = 'a'", "check.ignore.rule is missing"),
        ("[check.ignore]\nrule = 'a'", "start each with [[check.ignore]]"),
        ("[[check.ignore]]\npaths = []", "did you mean 'path'?"),
        ("[[chek.ignore]]", "did you mean 'check'?"),
        ("check.ignore = [{rule = 'a', reason = 'b', path = ''}]", "check.ignore.path is empty"),
        ("check.ignore = [{rule = 'a', reason = 'b', gpus = []}]", "check.ignore.gpus is empty"),
        ("check.ignore = [{rule = 'a', reason = 'b', gpus = ['mi300y']}]", "mi300y"),
        ("check.ignore = [{rule = 'a', reason = 'b', expires = '2027-02-30'}]", "write a date as YYYY-MM-DD"),
        ("check.provided = ['/opt/$HOME']", "check.provided cannot hold '/opt/$HOME'"),
        ("check.require = 'torch'", "check.require must be a list"),
        ("check.forbid = ['a, b']", "check.forbid cannot hold 'a, b'"),
        ("site = 'a\"b'", "site cannot be"),
    ],
)
def test_a_bad_config_is_refused_before_anything_is_read(gfxstack, tmp_path, text, complaint):
    (tmp_path / "c.toml").write_text(text)
    assert complaint in gfxstack.refusal("check", "oci:absent", "--config", "c.toml")


def test_the_first_screen_has_a_few_findings_and_every_kind_of_error(gfxstack):
    files = {**programs(**{f"{n}/p": "gfx906" for n in range(9)}), "opt/cut.so": programs(a="gfx942")["opt/a"][:3000]}
    arguments = ["check", image(gfxstack, "image", files), "--gpu", "gfx942"]
    text = gfxstack(*arguments, status=1).stdout
    assert (text.count(f"error[{GAP}]"), text.count("error[unreadable-file]")) == (4, 1)
    assert text.endswith(f"not shown: 5 {GAP}\n10 errors, 0 warnings (see --verbose)\n")
    assert gfxstack(*arguments, "--verbose", status=1).stdout.count("error[") == 10


def test_render_writes_the_site_and_what_it_provides_as_labels(gfxstack, tmp_path):
    header = "schema = 1\nname = 'x'\ngpus = ['gfx90a']\nbase.debian = 'trixie'\n"
    (tmp_path / "gfxstack.toml").write_text(header + "site = 'lumi'\ncheck.provided = ['/opt/cray/*', 'libcxi.so.1']")
    text = gfxstack("render").stdout
    assert 'gfxstack.site="lumi"' in text
    assert 'gfxstack.provided="/opt/cray/*,libcxi.so.1"' in text
    (tmp_path / "gfxstack.toml").write_text(header + "site = 'lumy'")
    assert "lumy" in gfxstack.refusal("render")


def test_the_config_says_what_is_required_forbidden_and_provided(gfxstack, tmp_path):
    name = image(gfxstack, "image", python_package("ops", "1.5", a="gfx942"), {"opt/app": needing_libm()})
    (tmp_path / "c.toml").write_text("[check]\nrequire = ['ops >=1, <2']\nprovided = ['libm.so.6']")
    assert problems(gfxstack.check(name, status=1)) == ["library-not-found"]
    assert problems(gfxstack.check(name, "--config", "c.toml")) == []
    (tmp_path / "c.toml").write_text("[check]\nrequire = ['peft']\nforbid = ['op*']\nprovided = ['libm.so.6']")
    report = gfxstack.check(name, "--config", "c.toml", status=1)
    assert open_findings(report) == [("package-policy", "peft"), ("package-policy", "ops")]


def test_the_history_says_which_layers_are_the_bases(gfxstack, tmp_path):
    layout = images.Layout(tmp_path / "image")
    manifest = json.loads(layout.blob_path(layout.image([{"a": b""}, {"b": b""}, {"c": b""}])["digest"]).read_text())
    config = json.loads(layout.blob_path(manifest["config"]["digest"]).read_text())
    for position in (2, 1):
        config["history"].insert(position, {"created_by": 'LABEL gfxstack.base="x"', "empty_layer": True})
    manifest["config"] = layout.blob(manifest["config"]["mediaType"], config)
    layout.publish(latest=layout.blob(images.MANIFEST, manifest))
    assert [layer["from_base"] for layer in gfxstack.check("image")["size"]["layers"]] == [True, True, False]


@pytest.mark.parametrize(
    "engine", ["buildah", *(pytest.param(name, marks=pytest.mark.slow) for name in ("podman", "docker"))], indirect=True
)
def test_build_excuses_the_bases_errors_unless_they_cost_a_gpu(gfxstack, tmp_path, engine):
    base = engine.new_name()
    layout = images.layout(tmp_path / "base", {"opt/app": needing_libm()}, programs(old="gfx906"))
    archive = images.convert(layout, f"docker-archive:{tmp_path}/base.tar:localhost/{base}")
    engine(*(["pull", archive] if engine.name == "buildah" else ["load", "-i", tmp_path / "base.tar"]))
    engine.names.append(f"localhost/{base}")
    write_spec(tmp_path, base=f'image = "localhost/{base}"')
    report = json.loads(build(gfxstack, engine, "--format", "json", status=1).stdout)
    assert only(report, GAP)["severity"] == "error"
    assert [only(report, "library-not-found")[key] for key in ("severity", "inherited")] == ["warning", True]
    assert [layer["from_base"] for layer in report["size"]["layers"]][:2] == [True, True]

    with (tmp_path / "gfxstack.toml").open("a") as spec:
        spec.write(f"[[check.ignore]]\nrule = '{GAP}'\npath = '/opt/old'\nreason = 'never run'\n")
    result = build(gfxstack, engine)
    assert "1 ignored" in result.stdout
    assert engine.has(result.name)


def test_one_file_of_ignores_serves_lint_and_check(gfxstack, tmp_path):
    name = image(gfxstack, "image", programs(a="gfx942"))
    ignore = "[[check.ignore]]\nrule = '{}'\npath = '{}'\nreason = 'old'\n"
    (tmp_path / "gfxstack.toml").write_text(ignore.format("baked-gpu-setting", "./Dockerfile"))
    (tmp_path / "Dockerfile").write_text("FROM ubuntu:24.04\nENV HSA_OVERRIDE_GFX_VERSION=10.3.0\n")
    gfxstack("lint", "Dockerfile", "--fail-on", "warning")
    gfxstack("check", name, "--gpu", "gfx942", "--fail-on", "warning")
    (tmp_path / "gfxstack.toml").write_text(ignore.format("baked-gpu-setting", "/opt"))
    assert "unused-ignore" in gfxstack("check", name, "--gpu", "gfx942", "--fail-on", "warning", status=1).stdout
    said = gfxstack("diff", name, name, "--gpu", "gfx942", "--fail-on", "warning").stdout
    assert "unused-ignore" in said and "no change for gfx942; others were not judged" in said


@pytest.mark.parametrize("command", ["check", "lint", "doctor", "diff input", "selftest report"])
def test_a_report_never_replaces_its_input(gfxstack, tmp_path, command):
    (tmp_path / "input").write_text("FROM ubuntu:24.04\n")
    assert "would change the input" in gfxstack.refusal(*command.split(), "input", "--output", "./input")
    assert (tmp_path / "input").read_text() == "FROM ubuntu:24.04\n"


def test_a_pipelines_log_says_what_happened(gfxstack):
    name = image(gfxstack, "image", programs(a="gfx906"))
    assert "no GPU was named" in gfxstack("check", name).stdout
    result = gfxstack("check", name, "--gpu", "mi300x", "--output", "report.txt", status=1)
    assert result.stderr.startswith("1 error") and result.stderr.endswith("; wrote report.txt\n")
    assert "7900xtx is a GPU" in gfxstack.refusal("check", name, "--gpu", "mi300x", "7900xtx")
