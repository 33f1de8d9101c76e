"""Each rule of `test` has a run that triggers it and one that does not, which `gfxstack explain` shows."""

import json
import subprocess

import pytest
from hip_runtimes import Tested, app, library
from program import EXECUTABLE

RULES = json.loads(subprocess.check_output([EXECUTABLE, "explain", "--format", "json"]))["rules"]


@pytest.mark.parametrize("rule", [rule for rule in RULES if rule["bad_run"]], ids=lambda rule: rule["id"])
def test_the_bad_run_triggers_the_rule_and_the_good_one_nothing(gfxstack, podman, root_with, rule):
    def rules_triggered_by(example, status):
        files, options, command = {}, [], []
        for word, *rest in map(str.split, example.splitlines()):
            if word.startswith("/"):
                given = {key: value.split(",") for key, value in (each.split("=") for each in rest)}
                is_library = word.endswith(".so")
                files[word] = (
                    library(*given["code"], needs=given.get("needs", ())) if is_library else app(*given["code"])
                )
            elif word == "run":
                command = ["--", *rest]
            else:
                options += {"gpu": ["--gpu"], "options": []}[word] + rest
        root = root_with("hip5", files)
        return Tested(gfxstack, root, *options, *command, status=status, env=podman.environment).rules

    assert rules_triggered_by(rule["bad_run"], {"not-tested": 2, "no-launch": 0}.get(rule["id"], 1)) == [rule["id"]]
    assert rules_triggered_by(rule["good_run"], 0) == []
