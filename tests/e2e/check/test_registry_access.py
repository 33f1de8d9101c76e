"""docker://: logins, redirects, certificates and proxies."""

import base64
import json
import shutil
import ssl
from urllib.parse import parse_qs, urlsplit

import hip
import images
import pytest
from registries import answer_from, isolate, make_certificate
from reports import binaries

EXPECTED = {"/libops.so": ["gfx942"]}
LOGIN = base64.b64encode(b"ada:pass:word").decode()
# Reserved for tests, and known only to the proxies here.
REMOTE = "registry.test"


@pytest.fixture
def image(tmp_path, gfxstack):
    isolate(gfxstack)
    return images.layout(tmp_path / "image", {"libops.so": hip.library("gfx942")}, {"a": b"a"}, {"b": b"b"})


@pytest.fixture
def tls(tmp_path):
    return make_certificate(tmp_path / "certs", "server", f"IP:127.0.0.1,DNS:{REMOTE}")


def write_json(path, document):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(json.dumps(document))


def with_password(image):
    def answer(exchange):
        if exchange.headers["Authorization"] == f"Basic {LOGIN}":
            return answer_from(image, exchange)
        return exchange.reply(401, headers={"WWW-Authenticate": 'Basic realm="site"'})

    return answer


def with_tokens(serve, image, admits, expire_at=None):
    """A registry and its token service. The first token expires when the path `expire_at` is asked for."""
    issued = []

    def issue(exchange):
        query = parse_qs(exchange.form or urlsplit(exchange.path).query)
        if (query["scope"], query["service"]) != (["repository:team/app:pull"], ["a b"]) or not admits(exchange, query):
            return exchange.reply(401)
        issued.append(f"token-{len(issued)}")
        return exchange.reply(200, json.dumps({"access_token" if exchange.form else "token": issued[-1]}).encode())

    def answer(exchange):
        expired = expire_at and exchange.server.requests_for(expire_at)
        if exchange.headers.get("Authorization", "").removeprefix("Bearer ") in issued[1 if expired else 0 :]:
            return answer_from(image, exchange)
        return exchange.reply(401, headers={"WWW-Authenticate": f'Bearer realm="{service.url}/token",service="a b"'})

    service = serve(issue)
    return serve(answer), issued


def test_an_anonymous_token_is_renewed_once_when_it_expires(gfxstack, serve, image):
    server, issued = with_tokens(serve, image, lambda *_: True, expire_at=image.layers[0]["digest"])
    assert binaries(gfxstack.check(server.image)) == EXPECTED
    assert len(issued) == 2


@pytest.mark.parametrize("entry", [{"auth": LOGIN}, {"auth": "YWRhOg==", "identitytoken": "re&fresh"}], ids=str)
def test_a_login_buys_a_token(gfxstack, serve, image, tmp_path, entry):
    def admits(exchange, query):
        return exchange.headers["Authorization"] == f"Basic {LOGIN}" or query.get("refresh_token") == ["re&fresh"]

    server, _ = with_tokens(serve, image, admits)
    assert f"docker login {server.host}" in gfxstack.refusal("check", server.image)
    write_json(tmp_path / ".docker/config.json", {"auths": {f"https://{server.host}/v1/": entry}})
    assert binaries(gfxstack.check(server.image)) == EXPECTED


@pytest.mark.parametrize(
    ("file", "env"),
    [
        ("run/containers/auth.json", {}),
        (".config/containers/auth.json", {}),
        ("elsewhere/config.json", {"DOCKER_CONFIG": "elsewhere"}),
        ("mine.json", {"REGISTRY_AUTH_FILE": "mine.json"}),
    ],
)
def test_the_closest_login_in_each_file_is_used(gfxstack, serve, image, tmp_path, file, env):
    server = serve(with_password(image))
    wrong = {"auth": base64.b64encode(b"ada:wrong").decode()}
    logins = {server.host: wrong, f"{server.host}/team": {"auth": LOGIN}, f"{server.host}/team/ap": wrong}
    write_json(tmp_path / file, {"auths": logins})
    assert binaries(gfxstack.check(server.image, env=env)) == EXPECTED
    message = gfxstack.refusal("check", f"docker://{server.host}/other", env=env)
    assert "access is refused" in message and file in message and "wrong" not in message


@pytest.mark.parametrize("key", ["credsStore", "credHelpers"])
def test_a_helper_program_gives_the_login(gfxstack, serve, image, tmp_path, key):
    server = serve(with_password(image))
    write_json(tmp_path / ".docker/config.json", {key: "vault" if key == "credsStore" else {server.host: "vault"}})
    assert "docker-credential-vault is not installed" in gfxstack.refusal("check", server.image)
    program = tmp_path / "bin/docker-credential-vault"
    answer = json.dumps({"Username": "ada", "Secret": "pass:word"})
    program.write_text(f"#!/bin/sh\nread -r host\n[ \"$1 $host\" = 'get {server.host}' ] && echo '{answer}'\n")
    program.chmod(0o755)
    assert binaries(gfxstack.check(server.image)) == EXPECTED


def test_a_broken_login_file_does_not_bar_a_public_image(gfxstack, serve, image, tmp_path):
    images.write_tree(tmp_path, {".docker/config.json": b'{"auths": "secret'})
    assert binaries(gfxstack.check(with_tokens(serve, image, lambda *_: True)[0].image)) == EXPECTED
    message = gfxstack.refusal("check", serve(with_password(image)).image)
    assert "not valid JSON" in message and "secret" not in message


def test_credentials_follow_a_redirect_only_within_the_origin(gfxstack, serve, image, tmp_path):
    def redirect(exchange):
        if "/blobs/" not in exchange.path or exchange.headers["Authorization"] != f"Basic {LOGIN}":
            return with_password(image)(exchange)
        onward = storage.url + exchange.path if exchange.path.startswith("/moved") else "/moved" + exchange.path
        return exchange.reply(307, headers={"Location": onward})

    storage, server = serve(lambda exchange: answer_from(image, exchange)), serve(redirect)
    write_json(tmp_path / ".docker/config.json", {"auths": {server.host: {"auth": LOGIN}}})
    assert binaries(gfxstack.check(server.image)) == EXPECTED
    storage.answer = lambda exchange: exchange.reply(401, headers={"WWW-Authenticate": f'Bearer realm="{storage.url}"'})
    assert "access is refused" in gfxstack.refusal("check", server.image, "--no-cache")
    assert len(storage.seen) == 5 and not any("Authorization" in headers for _, headers in storage.seen)


@pytest.mark.parametrize(("status", "header"), [(302, "Location"), (401, "WWW-Authenticate")])
def test_https_is_never_left_for_http(gfxstack, serve, image, tls, status, header):
    plain = serve(lambda exchange: answer_from(image, exchange))
    value = plain.url if status == 302 else f'Bearer realm="{plain.url}"'
    server = serve(lambda exchange: exchange.reply(status, headers={header: value}), tls)
    assert "not encrypted" in gfxstack.refusal("check", server.image, "--cert-dir", "certs")
    assert plain.seen == []


def test_own_authorities(gfxstack, serve, image, tls, tmp_path):
    server = serve(lambda exchange: answer_from(image, exchange), tls)
    assert "--cert-dir" in gfxstack.refusal("check", server.image)
    assert binaries(gfxstack.check(server.image, "--cert-dir", "certs")) == EXPECTED
    make_certificate(tmp_path / "unrelated", "other", "DNS:other.test")
    for flags in ([], ["--cert-dir", "unrelated"]):
        assert binaries(gfxstack.check(server.image, *flags, env={"SSL_CERT_FILE": "certs/server.crt"})) == EXPECTED
    shutil.copytree(tmp_path / "certs", tmp_path / ".config/containers/certs.d" / server.host)
    assert binaries(gfxstack.check(server.image)) == EXPECTED


def test_a_certificate_for_another_name_is_refused(gfxstack, serve, image, tmp_path):
    tls = make_certificate(tmp_path / "certs", "server", "DNS:other.test")
    server = serve(lambda exchange: answer_from(image, exchange), tls)
    assert "certificate" in gfxstack.refusal("check", server.image, "--cert-dir", "certs")
    assert server.seen == []


def test_a_client_certificate(gfxstack, serve, image, tls, tmp_path):
    make_certificate(tmp_path / "certs", "client", "DNS:client.test")
    tls.load_verify_locations((tmp_path / "certs/client.crt").rename(tmp_path / "certs/client.cert"))
    tls.verify_mode = ssl.CERT_REQUIRED
    server = serve(lambda exchange: answer_from(image, exchange), tls)
    assert binaries(gfxstack.check(server.image, "--cert-dir", "certs")) == EXPECTED


def test_a_proxy_tunnels_https_and_is_passed_by_on_loopback(gfxstack, serve, image, tls):
    server = serve(lambda exchange: answer_from(image, exchange), tls)
    proxy = serve(lambda exchange: exchange.tunnel_to(server))
    env = {"HTTPS_PROXY": f"http://ada:pass%3Aword@{proxy.host}"}
    assert binaries(gfxstack.check(server.image, "--cert-dir", "certs", "--no-cache", env=env)) == EXPECTED
    assert proxy.seen == []
    assert binaries(gfxstack.check(f"docker://{REMOTE}/app", "--cert-dir", "certs", env=env)) == EXPECTED
    assert {(path, headers["Proxy-Authorization"]) for path, headers in proxy.seen} == {
        (f"{REMOTE}:443", f"Basic {LOGIN}")
    }


def test_plain_http_beyond_loopback_must_be_asked_for(gfxstack, serve, image):
    server = serve(lambda exchange: answer_from(image, exchange))
    proxy = serve(lambda e: e.tunnel_to(server) if e.command == "CONNECT" else answer_from(image, e))
    env = {"https_proxy": proxy.url, "HTTP_PROXY": proxy.url}
    assert "--plain-http" in gfxstack.refusal("check", f"docker://{REMOTE}/app", env=env)
    assert proxy.requests_for("http://") == [] and len(proxy.requests_for(":443")) == 5
    assert binaries(gfxstack.check(f"docker://{REMOTE}/app", "--plain-http", env=env)) == EXPECTED
