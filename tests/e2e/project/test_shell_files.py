"""Completions in the real shells, and manual pages through groff."""

import re
import subprocess

import pytest
from program import require, tool


@pytest.fixture
def share(gfxstack, tmp_path):
    gfxstack("generate", "bash", "zsh", "fish", "man", "--output", "share")
    return tmp_path / "share"


def in_bash(share, line):
    script = 'source "$1"; COMP_WORDS=("${@:2}"); COMP_CWORD=$(($# - 2)); _gfxstack; printf "%s\\n" "${COMPREPLY[@]}"'
    return tool("bash", "-c", script, "-", share / "bash-completion/completions/gfxstack", *line.split(" ")).split()


def in_fish(share, line):
    script = "source $argv[1]; complete -C $argv[2]"
    output = tool("fish", "--no-config", "-c", script, share / "fish/vendor_completions.d/gfxstack.fish", line)
    return [each.split("\t")[0] for each in output.splitlines()]


def in_zsh(share, line):
    """zsh completes only at a terminal, so the line is typed into one, and printed as it then stands."""
    script = r"""
        zmodload zsh/zpty
        zpty shell zsh -f
        zpty -w shell "fpath=($1 \$fpath); autoload compinit; compinit -uD; gfxstack() { print got: \$@[-1] end }"
        zpty -w shell "$2"$'\t'
        zpty -r shell output '*got: [^$]* end*'
        print -r -- $output
    """
    output = tool("zsh", "-fc", script, "-", share / "zsh/site-functions", line, timeout=60)
    return [re.findall(r"got: (\S+) end", output)[-1].rstrip("=")]


@pytest.mark.parametrize("shell", [in_bash, in_fish, in_zsh])
def test_commands_options_and_values_are_completed(share, shell):
    assert shell(share, "gfxstack doc") == ["doctor"]
    assert shell(share, "gfxstack slim --dry") == ["--dry-run"]
    assert shell(share, "gfxstack check --format sar") == ["sarif"]
    assert shell(share, "gfxstack fit --gpu mi325") == ["mi325x"]


def test_each_command_has_a_page_with_all_its_options(gfxstack, share):
    require("groff")
    commands = re.findall(r"^  ([a-z]+)  ", gfxstack("--help").stdout, re.MULTILINE)
    assert {page.stem for page in share.glob("man/man1/*")} == {"gfxstack", *(f"gfxstack-{name}" for name in commands)}
    for name in commands:
        argv = ["groff", "-man", "-ww", "-Tascii", "-P-cbou", share / f"man/man1/gfxstack-{name}.1"]
        page = subprocess.run(argv, capture_output=True, text=True, check=True)
        options = set(re.findall(r"^ +(?:-[^h],)?(--[a-z-]+)", gfxstack(name, "--help").stdout, re.MULTILINE))
        assert (page.stderr, set(re.findall(r"^ {7}(--[a-z-]+)", page.stdout, re.MULTILINE))) == ("", options)


def test_help_and_the_main_page_group_the_commands_by_job(gfxstack):
    groups = [
        ("Check an image or a Dockerfile", ["check", "test", "lint", "diff"]),
        ("Build an image", ["init", "lock", "render", "build", "slim"]),
        ("Run on your GPUs", ["gpus", "fit", "run"]),
        ("Troubleshoot", ["doctor", "explain", "selftest"]),
        ("Set up and clean up", ["generate", "clean"]),
    ]
    sections = re.findall(r"(?m)^(\S.*):\n((?:  [a-z].*\n)+)", gfxstack("--help").stdout)
    assert [(title, re.findall(r"(?m)^  ([a-z]+)", body)) for title, body in sections] == groups
    sections = [each.split("\n", 1) for each in gfxstack("generate", "man").stdout.split("\n.SS ")[1:]]
    assert [(title, re.findall(r"gfxstack\\-([a-z]+)\(1\)", body)) for title, body in sections] == groups
