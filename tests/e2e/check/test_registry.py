"""docker://: a real registry, and servers that fail in the ways that networks do."""

import json
import os
import time

import hip
import images
import pytest
from registries import answer_from, isolate
from reports import binaries

EXPECTED = {"/opt/libops.so": ["gfx942"]}


@pytest.fixture
def image(tmp_path, gfxstack):
    isolate(gfxstack)
    return images.layout(tmp_path / "image", {"noise": os.urandom(400_000), "opt/libops.so": hip.library("gfx942")})


@pytest.fixture
def faulty(serve, image):
    """Starts a registry in which fault(exchange, blob, number of the request) answers for the layer."""
    digest = image.layers[0]["digest"]

    def start(fault):
        def answer(exchange):
            if digest not in exchange.path:
                return answer_from(image, exchange)
            return fault(exchange, image.blob_path(digest).read_bytes(), len(exchange.server.requests_for(digest)))

        server = serve(answer)
        server.ranges = lambda: [headers.get("Range") for headers in server.requests_for(digest)]
        return server

    return start


def test_a_real_registry_by_tag_digest_and_bare_name(gfxstack, registry, image):
    images.convert(image, f"docker://{registry}/team/app:1", "--dest-tls-verify=false", "--format=v2s2")
    report = gfxstack.check(f"docker://{registry}/team/app:1")
    assert (binaries(report), report["artifact"]["source"]) == (EXPECTED, "registry")
    for name in (f"docker://{registry}/team/app@{report['artifact']['digest']}", f"{registry}/team/app:1"):
        assert binaries(gfxstack.check(name, "--no-cache")) == EXPECTED
    assert "does not have it" in (message := gfxstack.refusal("check", f"docker://{registry}/team/app:2"))
    assert "manifest unknown" in message


def test_an_index_gives_the_platform_asked_for(gfxstack, registry, tmp_path):
    isolate(gfxstack)
    layout = images.Layout(tmp_path / "multi")
    entries = [
        {
            **layout.image([{"lib.so": hip.library(target)}], architecture=architecture),
            "platform": {"os": "linux", "architecture": architecture},
        }
        for architecture, target in [("arm64", "gfx1100"), ("amd64", "gfx942")]
    ]
    layout.publish(
        latest=layout.blob(images.INDEX, {"schemaVersion": 2, "mediaType": images.INDEX, "manifests": entries})
    )
    name = images.convert(layout, f"docker://{registry}/multi", "--all", "--dest-tls-verify=false")
    assert binaries(gfxstack.check(name)) == {"/lib.so": ["gfx942"]}
    assert binaries(gfxstack.check(name, "--platform", "linux/arm64")) == {"/lib.so": ["gfx1100"]}


@pytest.mark.parametrize(("says_digest", "methods"), [(True, ["HEAD"]), (False, ["HEAD", "GET"])])
def test_an_image_seen_before_costs_no_pull(gfxstack, serve, image, says_digest, methods):
    asked = []

    def answer(exchange):
        asked.append((exchange.command, exchange.path))
        if exchange.command == "HEAD" and says_digest:
            digest = json.loads((image.path / "index.json").read_text())["manifests"][0]["digest"]
            return exchange.reply(200, headers={"Docker-Content-Digest": digest})
        return answer_from(image, exchange)

    server = serve(answer)
    by_digest = f"{server.image}@{gfxstack.check(server.image)['artifact']['digest']}"
    gfxstack.check(by_digest)
    asked.clear()
    assert binaries(gfxstack.check(server.image)) == binaries(gfxstack.check(by_digest)) == EXPECTED
    assert asked == [("GET", "/v2/"), *((method, "/v2/team/app/manifests/latest") for method in methods)]


def test_a_tag_that_has_moved_is_read_again(gfxstack, registry, tmp_path):
    isolate(gfxstack)
    for target in ("gfx942", "gfx1100"):
        layout = images.layout(tmp_path / target, {"lib.so": hip.library(target)})
        name = images.convert(layout, f"docker://{registry}/moved:1", "--dest-tls-verify=false")
        assert binaries(gfxstack.check(name)) == {"/lib.so": [target]}


def test_an_outage_is_waited_out(gfxstack, faulty):
    server = faulty(lambda exchange, blob, n: exchange.reply(503) if n <= 5 else exchange.reply(200, blob))
    assert binaries(gfxstack.check(server.image)) == EXPECTED


def test_a_broken_transfer_resumes_as_often_as_it_makes_progress(gfxstack, faulty):
    server = faulty(lambda exchange, blob, _: exchange.reply_range(blob, cut=70_000))
    assert binaries(gfxstack.check(server.image)) == EXPECTED
    assert server.ranges() == [None, *(f"bytes={70_000 * n}-" for n in range(1, 6))]


@pytest.mark.parametrize("headers", [{}, {"Content-Length": None}], ids=["sized", "unsized"])
def test_a_server_may_ignore_the_range(gfxstack, faulty, headers):
    server = faulty(lambda exchange, blob, n: exchange.reply(200, blob, headers, cut=min(n * 300_000, len(blob))))
    assert binaries(gfxstack.check(server.image)) == EXPECTED
    assert server.ranges() == [None, "bytes=300000-"]


def test_a_stall_is_given_up_and_resumed(gfxstack, faulty):
    def stall(exchange, blob, number):
        exchange.reply_range(blob, cut=1000 if number == 1 else None)
        if number == 1:
            exchange.rfile.read(1)  # until the client hangs up

    server = faulty(stall)
    assert binaries(gfxstack.check(server.image, "--network-timeout", "1")) == EXPECTED
    assert server.ranges() == [None, "bytes=1000-"]


@pytest.mark.parametrize(("asked", "flags"), [("1", []), ("86400", ["--network-timeout", "1"])])
def test_retry_after_is_obeyed_within_reason(gfxstack, faulty, asked, flags):
    times = []

    def busy(exchange, blob, number):
        times.append(time.monotonic())
        exchange.reply(429, headers={"Retry-After": asked}) if number == 1 else exchange.reply(200, blob)

    assert binaries(gfxstack.check(faulty(busy).image, *flags)) == EXPECTED
    assert 1 <= times[1] - times[0] < 20


FAULTS = {
    "status 503": lambda exchange, blob, _: exchange.reply(503),
    "does not have it": lambda exchange, blob, _: exchange.reply(404),
    "checksum": lambda exchange, blob, _: exchange.reply(200, blob[:9000] + bytes([blob[9000] ^ 1]) + blob[9001:]),
    "has the digest": lambda exchange, blob, _: exchange.reply(200, blob[:4] + b"time" + blob[8:]),
    "but there should be": lambda exchange, blob, _: exchange.reply(200, blob[:-1]),
    "sent more than": lambda exchange, blob, _: exchange.reply(200, blob + bytes(9), {"Content-Length": None}, 10**9),
    "another range": lambda exchange, blob, _: exchange.reply(206, blob[5:], {"Content-Range": "bytes 5-9/10"}),
    "redirects more than": lambda exchange, blob, _: exchange.reply(307, headers={"Location": exchange.path}),
    "not an http": lambda exchange, blob, _: exchange.reply(307, headers={"Location": "file:///absent"}),
}


@pytest.mark.parametrize("words", FAULTS)
def test_a_layer_that_cannot_be_had_whole_is_named_and_not_cached(gfxstack, faulty, image, words):
    message = gfxstack.refusal("check", faulty(FAULTS[words]).image, "--network-timeout", "1")
    assert words in message and image.layers[0]["digest"] in message
    sound = faulty(lambda exchange, blob, _: exchange.reply(200, blob))
    assert gfxstack.check(sound.image)["scan"]["layers_read"] == 1


def test_a_manifest_must_match_its_digest(gfxstack, serve, image):
    digest = json.loads((image.path / "index.json").read_text())["manifests"][0]["digest"]
    altered = image.blob_path(digest).read_bytes() + b" "
    server = serve(lambda exchange: exchange.reply(200, altered, {"Docker-Content-Digest": digest}))
    for name in (server.image, f"{server.image}@{digest}"):
        assert f"blob {digest}: its content has the digest" in gfxstack.refusal("check", name)


@pytest.mark.parametrize("name", ["./app", "/absent/app", "app.tar", "a-1.whl", "liba.so.1", "a.sif", "App", "bin/app"])
def test_a_mistyped_path_asks_no_engine_or_registry(gfxstack, serve, name):
    isolate(gfxstack)
    proxy = serve(lambda exchange: exchange.reply(403))
    assert "there is no such file" in gfxstack.refusal("check", name, env={"https_proxy": proxy.url})
    assert proxy.seen == []


@pytest.mark.parametrize("reference", [":1", "@sha256:" + "0" * 64])
def test_a_web_page_in_place_of_a_manifest_is_named(gfxstack, serve, reference):
    server = serve(lambda exchange: exchange.reply(200, b"\n<html>Log in</html>"))
    isolate(gfxstack)
    assert "sent a web page" in gfxstack.refusal("check", server.url.replace("http:", "docker:") + "/a" + reference)
