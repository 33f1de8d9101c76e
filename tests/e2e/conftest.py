"""Fixtures that every end-to-end test can ask for."""

import images
import pytest
from bases import base_image, derived_base  # noqa: F401
from builders import empty_engine, remote_builder, served_base  # noqa: F401
from engines import buildah, docker, docker_without_buildkit, engine, podman  # noqa: F401
from git_repositories import git_server  # noqa: F401
from hip_runtimes import here, hip_image, root_with  # noqa: F401
from indexes import index  # noqa: F401
from linked_libraries import linked, registrar  # noqa: F401
from program import Program
from python_stacks import stack  # noqa: F401
from registries import registry, serve  # noqa: F401
from repositories import amd_mirror, package_repository  # noqa: F401
from sarif_schema import validator  # noqa: F401
from selftests import stand_in  # noqa: F401
from slurm import slurm  # noqa: F401


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    """These tests share the engines' stores, so scripts/test runs them in one process and the others beside it."""
    for item in items:
        if {"buildah", "podman", "docker", "engine", "empty_engine", "remote_builder"} & set(item.fixturenames):
            item.add_marker(pytest.mark.engine)


@pytest.fixture
def gfxstack(tmp_path):
    """The program under test, working in the test's own folder with an empty cache."""
    return Program(tmp_path, tmp_path / "cache")


@pytest.fixture
def judge(gfxstack, tmp_path):
    """The errors and warnings of an image of these files, as `severity[rule]: message`. The report is kept too."""

    def run(files, *flags, gpu="gfx942", **settings):
        image = images.layout(tmp_path / "image", files, compress=bytes, **settings)
        run.report = gfxstack.check(image.path, *(["--gpu", gpu] if gpu else []), *flags, status=None)
        shown = [finding for finding in run.report["findings"] if finding["severity"] != "note"]
        return [f"{finding['severity']}[{finding['rule']}]: {finding['message']}" for finding in shown]

    return run
