"""Fixtures that every end-to-end test can ask for."""

import pytest
from engines import buildah, docker, engine, podman  # noqa: F401
from program import Program


@pytest.fixture
def gfxstack(tmp_path):
    """The program under test, working in the test's own folder with an empty cache."""
    return Program(tmp_path, tmp_path / "cache")
