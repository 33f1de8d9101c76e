"""Where `slim` reads from and writes to, and what is left when it fails."""

import gzip
import json
import os
import re
import signal
import subprocess
import time

import hip
import images
import packages
import pytest
from loading import load
from program import EXECUTABLE, tool, with_files_up_to
from registries import isolate, real_registry
from reports import binaries
from slim_inputs import GPUS, documents, noise

THIN = {"/opt/libops.so": ["gfx942"]}


@pytest.fixture
def fat(tmp_path):
    """An image that starts: its program prints the size of the library."""
    source = '#include <stdio.h>\nint main() { FILE* f = fopen("/opt/libops.so", "r"); '
    source += 'fseek(f, 0, SEEK_END); printf("%ld", ftell(f)); }'
    tool("cc", "-static", "-x", "c", "-", "-o", tmp_path / "sh", input=source.encode())
    base = {"bin/sh": (tmp_path / "sh").read_bytes()}
    return images.layout(tmp_path / "fat", base, {"opt/libops.so": hip.library(*GPUS)}, env={"PATH": "/bin", "A": "b"})


def thin_size(report):
    return str(len(hip.library(*GPUS)) - report["savings"][0]["bytes"])


@pytest.mark.parametrize("output", ["oci:thin", "oci-archive:thin", "docker-archive:thin:app:slim", "thin"])
def test_skopeo_reads_every_form(gfxstack, tmp_path, fat, output):
    for _ in range(2):
        gfxstack.slim(fat.path, "--output", output)
    tool(
        "skopeo",
        "--insecure-policy",
        "copy",
        output if ":" in output else f"docker-archive:{output}",
        "oci:copy:a",
        cwd=tmp_path,
    )
    assert binaries(gfxstack.check("copy")) == binaries(gfxstack.check("thin")) == THIN
    assert not list(tmp_path.glob(".partial*"))


def test_every_source_gives_the_same_layers(gfxstack, tmp_path, fat, registry):
    expected = gfxstack.slim(fat.path, "--output", "oci:expected")
    archive = images.convert(fat, f"docker-archive:{tmp_path}/fat.tar")
    data = (tmp_path / "fat.tar").read_bytes()
    (tmp_path / "fat.tgz").write_bytes(gzip.compress(data))
    pushed = images.convert(fat, f"docker://{registry}/slim/source", "--dest-tls-verify=false")
    for source in (archive, "fat.tgz", "-", pushed):
        assert (
            gfxstack.slim(source, "--output", "oci:thin", stdin=data * (source == "-"))["savings"]
            == expected["savings"]
        )
        assert documents(tmp_path / "thin")[1]["rootfs"] == documents(tmp_path / "expected")[1]["rootfs"]
        assert all(layer["mediaType"].endswith("gzip") for layer in documents(tmp_path / "thin")[0]["layers"])


@pytest.mark.parametrize("form", ["deb", "rpm", "conda", "tarball"])
def test_a_package_becomes_an_image(gfxstack, tmp_path, form):
    files = {"opt/libops.so": hip.library(*GPUS)}
    makers = {"conda": packages.conda, "tarball": images.tar}
    data = makers[form](files) if form in makers else getattr(packages, form)(tmp_path, files)
    gfxstack.slim("-", "--output", "oci:thin", stdin=data)
    assert binaries(gfxstack.check("thin")) == THIN


def test_engines_load_and_run_the_result(gfxstack, tmp_path, fat, engine):
    report = gfxstack.slim(
        fat.path, "--max-layer-size", "500KB", "--output", f"docker-archive:thin.tar:localhost/{engine.new_name()}"
    )
    engine.names[-1] = "localhost/" + engine.names[-1]
    engine(
        *(
            ["pull", f"docker-archive:{tmp_path}/thin.tar"]
            if engine.name == "buildah"
            else ["load", "-i", tmp_path / "thin.tar"]
        )
    )
    assert engine.shell(engine.names[-1], "") == thin_size(report)

    transport = "docker-daemon:" if engine.name == "docker" else "containers-storage:"
    source, name = transport + load(engine, fat), engine.new_name()
    environment = {k: v for k, v in engine.environment.items() if k != "XDG_CACHE_HOME"}
    gfxstack.slim(source, "--output", name, env=environment)
    assert engine.shell(name, "") == thin_size(report)
    assert engine.config(name)["Labels"]["gfxstack.slimmed-for"] == "gfx942"
    assert "input's name" in gfxstack.refusal("slim", source, "--gpu", "gfx942", "--output", source, env=environment)


def test_the_report_shows_the_digest_that_other_tools_show(gfxstack, tmp_path, fat):
    def report(output):
        return gfxstack("slim", fat.path, "--gpu=gfx942", "--output", output).stdout

    text = report("oci:thin")
    assert "manifest digest " + json.loads(tool("skopeo", "inspect", f"oci:{tmp_path}/thin"))["Digest"] in text
    text = report("docker-archive:thin.tar")
    manifest = json.loads(tool("skopeo", "inspect", "--raw", f"docker-archive:{tmp_path}/thin.tar"))
    assert "image id " + manifest["config"]["digest"] in text


def test_a_sif_keeps_its_command_and_variables(gfxstack, tmp_path, fat):
    environment = packages.with_apptainer(tmp_path)
    gfxstack.slim(packages.sif(tmp_path, fat), "--output", "thin.sif", env=environment)
    assert binaries(gfxstack.check("thin.sif")) == THIN
    gfxstack.slim("thin.sif", "--output", "oci:again")
    config = documents(tmp_path / "again")[1]["config"]
    assert "A=b" in config["Env"] and config["Entrypoint"][0].startswith("/.singularity.d/runscript-")
    assert config["Labels"]["gfxstack.gpus"] == "gfx942"


def test_apptainer_reads_a_kept_plain_layer_beside_a_rewritten_one(gfxstack, tmp_path):
    layers = [{"etc/kept": b"plain"}, {"opt/libops.so": hip.library("gfx906", "gfx942")}]
    images.layout(tmp_path / "image", *layers, compress=bytes)
    gfxstack.slim("image", "--output", "direct.sif", env=packages.with_apptainer(tmp_path))
    gfxstack.slim("image", "--output", "docker-archive:thin.tar")
    packages.apptainer(tmp_path, "build", tmp_path / "later.sif", f"docker-archive:{tmp_path}/thin.tar")
    for name in ("direct.sif", "later.sif"):
        assert binaries(gfxstack.check(name)) == {"/opt/libops.so": ["gfx942"]}


@pytest.mark.parametrize("codec", ["gzip", "zstd"])
def test_a_registry_accepts_the_result(gfxstack, fat, registry, codec):
    name = f"docker://{registry}/slim/{codec}:thin"
    report = gfxstack.slim(fat.path, "--compression", codec, "--output", name)
    assert json.loads(tool("skopeo", "inspect", "--tls-verify=false", name))["Digest"] == report["output"]["digest"]
    assert binaries(gfxstack.check(name, "--no-cache")) == THIN
    assert "input's name" in gfxstack.refusal("slim", name, "--gpu", "gfx942", "--output", name)


def taking_registry(serve, broken_puts):
    """Wants a token for pushing, and hangs up on the first few blobs."""
    stored = {}

    def answer(exchange):
        if exchange.path.startswith("/token"):
            return exchange.reply(200, json.dumps({"token": "push" if "push" in exchange.path else "pull"}).encode())
        if exchange.headers["Authorization"] != "Bearer push":
            return exchange.reply(401, headers={"WWW-Authenticate": f'Bearer realm="{server.url}/token"'})
        if exchange.command != "PUT":
            return exchange.reply(
                {"HEAD": 404, "POST": 202, "DELETE": 204}[exchange.command], headers={"Location": "/up?id=1"}
            )
        if len(server.requests_for("digest=")) <= broken_puts:
            exchange.close_connection = True
            return None
        stored[exchange.path] = exchange.form.encode(errors="surrogateescape")
        return exchange.reply(201)

    server = serve(answer)
    return server, stored


def test_a_push_logs_in_and_tries_again(gfxstack, fat, serve):
    isolate(gfxstack)
    server, stored = taking_registry(serve, broken_puts=3)
    report = gfxstack.slim(fat.path, "--output", server.image)
    assert images.digest_of(stored.pop("/v2/team/app/manifests/latest")) == report["output"]["digest"]
    assert len(stored) == 3 and all(path.endswith(images.digest_of(data)[7:]) for path, data in stored.items())


def test_a_lost_connection_sets_no_tag(gfxstack, fat, serve):
    isolate(gfxstack)
    server, _ = taking_registry(serve, broken_puts=1000)
    options = ["--gpu=gfx942", "--network-timeout=1", "--output", server.image]
    assert "cannot push" in gfxstack.refusal("slim", fat.path, *options)
    assert not server.requests_for("manifests")


def test_a_refused_push_is_told_before_the_input_is_read(gfxstack, serve):
    isolate(gfxstack)
    server = serve(lambda exchange: exchange.reply(403))
    assert "access is refused" in gfxstack.refusal("slim", "none.tar", "--gpu", "gfx942", "--output", server.image)


def test_a_damaged_layer_is_not_copied(gfxstack, tmp_path, fat):
    gfxstack.check(fat.path)
    path = fat.blob_path(fat.layers[0]["digest"])
    path.write_bytes(path.read_bytes()[:-9] + b"different")
    assert "damaged" in gfxstack.refusal("slim", fat.path, "--gpu", "gfx942", "--output", "thin.tar")
    assert not (tmp_path / "thin.tar").exists()


def test_a_full_disk_leaves_the_earlier_output(gfxstack, tmp_path, fat):
    (tmp_path / "thin.tar").write_text("an earlier image")
    argv = [EXECUTABLE, "slim", fat.path, "--gpu", "gfx942", "--output", "thin.tar"]
    options = {"cwd": tmp_path, "env": gfxstack.environment, "capture_output": True, "text": True}
    result = subprocess.run(argv, preexec_fn=with_files_up_to(100_000), check=False, **options)
    assert result.returncode == 2 and "cannot write" in result.stderr
    assert (tmp_path / "thin.tar").read_text() == "an earlier image" and not list(tmp_path.glob(".partial*"))


@pytest.mark.parametrize("cause", [signal.SIGTERM, signal.SIGKILL])
def test_a_kill_leaves_nothing_under_the_name(gfxstack, tmp_path, cause):
    images.layout(tmp_path / "fat", {"libops.so": hip.library(*GPUS), "big": noise(1_000_000) * 100}, compress=bytes)
    argv = [EXECUTABLE, "slim", "fat", "--gpu", "gfx942", "--output", "oci:thin"]
    with subprocess.Popen(argv, cwd=tmp_path, env=gfxstack.environment) as process:
        while not list(tmp_path.glob(".partial*/layer*")):
            assert process.poll() is None
            time.sleep(0.001)
        os.kill(process.pid, cause)
    assert process.returncode == -cause and not (tmp_path / "thin").exists()
    assert cause == signal.SIGKILL or not list(tmp_path.glob(".partial*"))


def test_a_kept_layer_is_mounted_from_its_repository(gfxstack, tmp_path):
    layout = images.layout(tmp_path / "two", {"notes": b"kept"}, {"lib.so": hip.library("gfx942", "gfx1100")})
    (tmp_path / "served").mkdir()
    with real_registry(tmp_path / "served") as host:
        source = images.convert(layout, f"docker://{host}/vendor/app:1", "--dest-tls-verify=false")
        gfxstack.slim(source, "--output", f"docker://{host}/team/app:1")
        assert gfxstack.check(f"docker://{host}/team/app:1", "--no-cache")["binaries"][0]["targets"] == ["gfx942"]
    log = (tmp_path / "served/log").read_text()
    kept = layout.layers[0]["digest"].removeprefix("sha256:")
    assert re.search(rf'"POST /v2/team/app/blobs/uploads/\?mount=\S+{kept}\S+ HTTP/1.1" 201', log)
    assert not re.search(rf'"PUT /v2/team/app/\S+{kept}', log)
