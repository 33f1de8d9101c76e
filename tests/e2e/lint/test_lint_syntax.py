"""How `lint` reads recipes, beside BuildKit and real shells."""

import re
import subprocess

import pytest
from program import require
from recipes import CASES, DEV, TRICKY_SYNTAX, drawn, lint_each, lint_text

# Each sets V, which a finding then shows.
SETTINGS = [
    "ENV V old  style  # no comment",
    "ENV A=1 V=\"a b\"'c $A'\\ d",
    "ENV V=a\\\n   # comment\n\n  W=b",
    "ENV V=a\\  \nb",
    "ENV V=a\nENV V=b W=$V\nENV V=$V$W",
    "ARG G\nENV V=${G}-${G:+set}-${NONE:-default}-${NONE:+set}",
    "ARG G=local\nARG H=$G.2\nENV V=$H",
    'ENV E=""\nENV V=${E:-empty}.${E-unset}.${E+set}',
    "ENV P=/a/b.c.d\nENV V=${P##*/}_${P%.*}_${P%%.*}_${P#*/}_${P/b/x}",
    'ENV V="a\\"b\\$c\\d"$(e);f',
    "ENV V=parent\nFROM base AS child\nENV V=$V.child",
    "COPY <<ONE <<-'TWO' /\nENV V=no\nONE\n\tRAN\n\tTWO\nenv\tV=yes",
]


def with_setting(lines):
    return f"ARG G=global\nFROM scratch AS base\n{lines}\nENV HSA_OVERRIDE_GFX_VERSION=[$V]\n"


RECIPES = [*map(with_setting, SETTINGS), "# escape=`\n" + with_setting("ENV V=c:\\a`\n`$b")]


@pytest.mark.slow
def test_values_are_those_that_buildkit_gives(gfxstack, empty_engine, tmp_path):
    docker = empty_engine("docker")
    for text, (finding,) in zip(RECIPES, lint_each(gfxstack, RECIPES), strict=True):
        (tmp_path / "Dockerfile").write_text(text + "COPY Dockerfile /\n")
        name = docker.new_name()
        docker("buildx", "build", "--load", "--tag", name, tmp_path)
        (setting,) = [each for each in docker.config(name)["Env"] if each.startswith("HSA_")]
        assert finding["message"].startswith(" ".join(setting.split()) + " "), text


SCRIPTS = [
    "a && b || c; d & e | f",
    "if a; then b; elif c; then d; else e; fi",
    "if a; then b else c; fi; fi",
    "if a then b; fi",
    "for i in a b; do c; done > f",
    "for i; do c; done",
    "for i in a b do c; done",
    "while read l; do :; done < f",
    "case $a in (b|c) d;; *) ;; esac",
    "case $a in b) d esac",
    "f() { a; }; f",
    "{ a }",
    "(a; (b)) && ! c",
    "(a",
    'a "$(b "c)" \'d"\')" `e \\`f\\``',
    'a "${b:-"c }"}" ${#d} $((1 + (2)))',
    "a 'b",
    'a "$(b"',
    "a 2>&1 >>b <c",
    "a >",
    "a && && b",
    "a;; b",
    "a # (",
    "a#b (c)",
    "x=$(case a in a) b;; esac)",
    "a=(b c)",
    "a <(b)",
    "function f { a; }",
    "cat <<< a",
]


@pytest.mark.parametrize("shell", ["dash", "bash"])
def test_a_script_is_broken_when_the_real_shell_says_so(gfxstack, shell):
    require(shell)
    found = lint_each(gfxstack, [f'{DEV}\nSHELL ["{shell}", "-c"]\nRUN {script}' for script in SCRIPTS])
    real = [subprocess.run([shell, "-n", "-c", script], capture_output=True, check=False) for script in SCRIPTS]
    assert {script for script, each in zip(SCRIPTS, found, strict=True) if each} == {
        script for script, result in zip(SCRIPTS, real, strict=True) if result.returncode
    }


def in_lower_case(text):
    return re.sub(r"^(FROM|RUN|ENV|ARG|COPY|USER|SHELL|WORKDIR)\b", lambda word: word[0].lower(), text, flags=re.M)


@pytest.mark.parametrize(
    "change",
    [
        lambda text: text.replace("\n", "\r\n").encode(),
        lambda text: b"\xef\xbb\xbf" + text.encode(),
        lambda text: in_lower_case(text).encode(),
        lambda text: re.sub(r"^(FROM|RUN|ENV|ARG|COPY) ", "\\1\t", text, flags=re.M).replace(" && ", "\t&&\t").encode(),
        lambda text: text.encode() + "\n# caf\xe9\n".encode("latin-1"),
        lambda text: text.rstrip("\n").encode(),
    ],
    ids=["crlf", "bom", "lower-case", "tabs", "latin-1", "no-last-newline"],
)
def test_the_way_a_file_is_saved_changes_nothing(gfxstack, change):
    texts = [TRICKY_SYNTAX, *(case.text for case in CASES)]
    assert lint_each(gfxstack, [change(text) for text in texts]) == lint_each(gfxstack, texts)


def test_carriage_returns_alone_are_refused(gfxstack):
    assert "save it with line feeds" in gfxstack.refusal("lint", "-", stdin=b"FROM a\rRUN hipcc a.hip\r")


def test_build_arguments_reach_declared_args_and_placeholders(gfxstack):
    recipe = f"ARG A=gfx942\n{DEV}\nARG A\nENV GPU_ARCHS=$A$B"
    assert lint_text(gfxstack, recipe.replace("$B", ""), "--build-arg", "B=x") == []
    assert drawn(lint_text(gfxstack, recipe.replace("$B", ""), "--build-arg", "A", env={"A": "gfx1"})) == [
        "malformed-value/error"
    ]
    definition = "Bootstrap: docker\nFrom: ubuntu\n%arguments\nA=gfx942\n%post\nGPU_ARCHS={{A}} make"
    assert lint_text(gfxstack, definition) == []
    assert lint_text(gfxstack, definition, "--build-arg", "A=gfx1")[0]["line"] == 6


def test_the_target_is_what_is_shipped_and_only_what_it_needs_is_read(gfxstack):
    recipe = f"""{DEV} AS unused
        RUN find / -name a
        {DEV} AS tools
        RUN hipcc a.hip
        {DEV} AS App
        ENV HIP_VISIBLE_DEVICES=0
        RUN --mount=from=tools,target=/t true
        FROM scratch
    """
    assert drawn(lint_text(gfxstack, recipe)) == ["no-gpu-target/error", "slow-search/note"]
    assert drawn(lint_text(gfxstack, recipe, "--target", "app")) == ["baked-gpu-setting/warning", "no-gpu-target/error"]
    assert "it has unused, tools and app" in gfxstack.refusal("lint", "-", "--target", "ap", stdin=recipe.encode())


DOUBLING = "ENV A=ab\n" + "ENV A=$A$A\n" * 40
LOOPS = "for a in 0 1 2 3 4 5 6 7 8 9; do " * 9 + ":" + "; done" * 9


@pytest.mark.parametrize(
    ("text", "complaint"),
    [
        (b"", "is not a Dockerfile or an Apptainer definition: it is empty"),
        (b"# only this\nARG A\n", "it has no FROM"),
        (b"#!/bin/sh\n\necho \x1b[31m\n", "line 3 starts with 'echo \\x1b[31m'"),
        (b"from os import path\n", "-:1: FROM takes an image"),
        (b"\x7fELF\0\0", "it is not text"),
        ("FROM a".encode("utf-16"), "UTF-16"),
        (b"FROM a\nRUN b\n  && c", "-:3: unknown instruction '&&'"),
        (b"FROM a\nRUN <<EOF\nb", "-:2: the here-document EOF has no end"),
        (b"FROM a\nENV A=b c", "-:2: ENV takes NAME=VALUE pairs"),
        (b"FROM a\n" + b"#" * 2_000_000, "the limit of 2.0 MB"),
        (b"FROM a\nRUN " + b"(" * 100_000, "nests deeper than the limit of 50"),
        (b"FROM a\nENV A=" + b"${A:-" * 100_000, "nests deeper than the limit of 50"),
        (f"FROM a\n{DOUBLING}".encode(), "expands to more than the limit"),
        (f"FROM a\nRUN {LOOPS}".encode(), "the limit of 100000 steps and commands"),
        (b"FROM a\n" * 1001, "the limit of 1000 stages"),
    ],
    ids=range(15),
)
def test_what_cannot_be_read_is_refused(gfxstack, text, complaint):
    assert complaint in gfxstack.refusal("lint", "-", stdin=text, timeout=60)


@pytest.mark.parametrize(
    ("opener", "closer"), [("( ", " )"), ("{ ", "; }"), ("echo $( ", " )"), ("if true; then ", "; fi")]
)
def test_the_promised_nesting_is_read(gfxstack, tmp_path, opener, closer):
    (tmp_path / "Dockerfile").write_text(f"FROM scratch\nRUN {opener * 50}true{closer * 50}\n")
    assert "0 errors" in gfxstack("lint", "Dockerfile").stdout
