"""Holds what the program prints to docs/schemas."""

import functools
import json
from pathlib import Path

import jsonschema

FOLDER = Path(__file__).resolve().parents[3] / "docs/schemas"


@functools.cache
def validator(name):
    """Stricter than the published schema, which leaves room for later keys: each key must be documented."""

    def close(table):
        return table | {"additionalProperties": False} if "properties" in table else table

    return jsonschema.Draft202012Validator(json.loads((FOLDER / f"{name}.json").read_text(), object_hook=close))


def enforce(command, output):
    if output.startswith("{") and "$schema" not in (document := json.loads(output)):
        error = jsonschema.exceptions.best_match(validator(command).iter_errors(document))
        assert error is None, f"docs/json.md, {command}: {error.json_path}: {error.message[:300]}"
