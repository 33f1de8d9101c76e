"""Ports, health checks and volumes in `run` and in its manifests."""

import json
import subprocess

import hosts
import pytest
import samples
import yaml
from engines import from_conda
from kubernetes_validate import validate

SECOND = 10**9


@pytest.fixture
def server(gfxstack):
    config = {
        "ExposedPorts": {"8080/tcp": {}},
        "Volumes": {"/models": {}},
        "Healthcheck": {"Test": ["CMD-SHELL", "ask $PORT"], "Interval": 20 * SECOND, "StartPeriod": 600 * SECOND},
    }
    labels = {"gfxstack.gpus": "gfx1100"}
    return samples.image(gfxstack, "chat", samples.programs(app="gfx1100"), labels=labels, more_config=config)


def test_kubernetes_gets_a_deployment_and_a_service_that_its_schemas_accept(gfxstack, server):
    deployment, service = yaml.safe_load_all(gfxstack("run", server, "--as", "kubernetes").stdout)
    validate(deployment, "1.32", strict=True)
    validate(service, "1.32", strict=True)
    assert (deployment["kind"], service["kind"]) == ("Deployment", "Service")
    template = deployment["spec"]["template"]
    assert service["spec"]["selector"] == template["metadata"]["labels"]
    assert [(port["port"], port["targetPort"]) for port in service["spec"]["ports"]] == [(8080, 8080)]
    assert "'744c'" in repr(template["spec"]["affinity"])
    (container,) = template["spec"]["containers"]
    assert container["readinessProbe"]["exec"]["command"] == ["/bin/sh", "-c", "ask $$PORT"]
    assert container["startupProbe"]["periodSeconds"] * container["startupProbe"]["failureThreshold"] > 600


@pytest.mark.parametrize(
    ("options", "address", "published"), [([], "127.0.0.1", "8080"), (["-p", "80:8080"], None, "80")]
)
def test_real_compose_accepts_a_server(gfxstack, tmp_path, server, options, address, published):
    """Compose validates the file against its own copy of the schema."""
    (tmp_path / "compose.yaml").write_text(gfxstack("run", server, "--as", "compose", *options).stdout)
    argv = [from_conda("docker-compose"), "--project-name", "test", "config", "--format", "json"]
    services = json.loads(subprocess.check_output(argv, cwd=tmp_path, env={"RENDER_GID": "993"}))["services"]
    (service,) = services.values()
    assert [(port.get("host_ip"), port["published"], port["target"]) for port in service["ports"]] == [
        (address, published, 8080)
    ]
    assert (service["healthcheck"]["interval"], service["healthcheck"]["start_period"]) == ("20s", "10m0s")
    assert [(volume["type"], volume["target"]) for volume in service["volumes"]] == [("volume", "/models")]


def test_a_port_is_published_only_when_asked(gfxstack, tmp_path):
    hosts.make(tmp_path / "host", "gfx1100")
    words = ["run", "app:1", "--sysroot=host", "--engine=docker", "--print"]
    assert "8080" not in gfxstack(*words, env={"PATH": "/none"}).stdout
    assert " 127.0.0.1:80:8080 " in gfxstack(*words, "-p", "127.0.0.1:80:8080", env={"PATH": "/none"}).stdout
    for bad in ("0", "70000", "a:80", "80/sctp"):
        assert bad in gfxstack.refusal(*words, "-p", bad, env={"PATH": "/none"})
