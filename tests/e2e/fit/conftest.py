"""Fixtures for the tests of `fit`."""

import hosts
import models
import pytest


@pytest.fixture
def fit(gfxstack, tmp_path):
    for mask in hosts.MASKS:
        gfxstack.environment.pop(mask, None)

    def run(config, options="", **settings):
        return gfxstack.fit(models.folder(tmp_path / "model", config), *options.split(), **settings)

    return run


@pytest.fixture
def fit_on(fit, tmp_path):
    def run(config, options, *gpus, env=None, **host):
        root = tmp_path / "host"
        if not root.exists():
            hosts.make(root, *gpus, **host)
        return fit(config, f"{options} --sysroot {root}", gpu=None, env=env)

    return run
