"""Registry caches and remote builders, on engines whose stores start empty."""

import uuid

import pytest
from builders import files_in
from specs import build, write_prebuilt_spec, write_spec


@pytest.fixture
def cache(registry):
    return f"{registry}/caches/{uuid.uuid4().hex}"


def stamp_of(gfxstack, engine, *arguments):
    """Builds, and returns the random value that the component's step wrote."""
    return engine.shell(build(gfxstack, engine, *arguments).name, "cat /usr/local/share/stamp")


@pytest.mark.slow
@pytest.mark.parametrize("name", ["buildah", "podman", "docker"])
def test_a_second_builder_reuses_the_cache_of_the_first(gfxstack, tmp_path, empty_engine, served_base, cache, name):
    write_prebuilt_spec(tmp_path, served_base, "image.test = ['touch /tested']")
    first, second = empty_engine(name), empty_engine(name)
    stamp = stamp_of(gfxstack, first, "--cache-from", cache)
    # Steps that an earlier build has run must be exported too.
    assert stamp_of(gfxstack, first, "--cache-from", cache, "--cache-to", cache) == stamp
    assert stamp_of(gfxstack, second, "--cache-from", cache) == stamp
    paths = {path for path, _ in files_in(cache)}
    assert "src/app/ops.so" in paths
    assert "tested" not in paths

    (tmp_path / "app/more").write_text("a change")
    assert stamp_of(gfxstack, second, "--cache-from", cache) != stamp
    assert stamp_of(gfxstack, first) != stamp


@pytest.mark.slow
def test_a_remote_builder_sends_back_only_the_image(
    gfxstack, tmp_path, empty_engine, remote_builder, served_base, cache
):
    write_prebuilt_spec(tmp_path, served_base, "image.test = ['touch /tested']")
    client = empty_engine("docker")
    first, second = remote_builder(client), remote_builder(client)
    stamp = stamp_of(gfxstack, client, "--builder", first, "--cache-to", cache)
    assert len(client("images", "--all", "--quiet").split()) == 1
    assert "build-component" not in client("buildx", "du", "--verbose", "--builder", "default")
    assert "build-component" in client("buildx", "du", "--verbose", "--builder", first)
    assert stamp_of(gfxstack, client, "--builder", second, "--cache-from", cache) == stamp

    write_prebuilt_spec(tmp_path, served_base, "image.test = ['test -e /absent']")
    result = build(gfxstack, client, "--builder", first, "--cache-from", f"{cache}:absent", status=1)
    assert "this test failed in the finished image: test -e /absent" in result.stdout


@pytest.mark.slow
def test_a_remote_builder_serves_a_docker_with_the_older_store(gfxstack, tmp_path, docker, remote_builder, served_base):
    write_prebuilt_spec(tmp_path, served_base)
    builder = remote_builder(docker)
    assert uuid.UUID(stamp_of(gfxstack, docker, "--builder", builder).strip())
    assert "build-component" in docker("buildx", "du", "--verbose", "--builder", builder)


def test_a_cache_without_tls_does_not_excuse_another_registry(gfxstack, tmp_path, buildah, served_base, cache):
    write_prebuilt_spec(tmp_path, served_base.replace("127.0.0.1", "localhost"))
    assert "HTTP response to HTTPS client" in build(gfxstack, buildah, "--cache-from", cache, status=2).stderr


def test_buildah_takes_no_tag_for_a_cache(gfxstack, tmp_path, buildah, cache):
    write_spec(tmp_path)
    assert f"help: write {cache}\n" in build(gfxstack, buildah, "--cache-to", f"{cache}:1", status=2).stderr


@pytest.mark.slow
def test_what_docker_cannot_do_is_found_before_building(gfxstack, tmp_path, docker, cache):
    write_spec(tmp_path)

    def refusal(*arguments):
        return gfxstack.refusal("build", *arguments, env=docker.environment)

    assert refusal("--builder", "absent").startswith("error: docker cannot use the builder: ")
    docker("buildx", "create", "--name", "down", "--driver", "remote", f"unix://{tmp_path}/none")
    assert refusal("--builder", "down").startswith("error: docker cannot use the builder: ")
    if "containerd.snapshotter" not in docker("info"):
        assert refusal("--engine", "docker", "--cache-to", cache).startswith("error: this docker's own builder cannot")
