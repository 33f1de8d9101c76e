"""Images that are read where they lie in Podman's and Docker's stores."""

import json
import random
from pathlib import Path

import hip
import images
import pytest
from loading import load
from program import tool

pytestmark = pytest.mark.engine
LARGE = random.Random(1).randbytes(1 << 20)


@pytest.fixture(params=["podman", "docker"])
def store(request, gfxstack):
    """The engine, whose `location(NAME)` is what `check` takes."""
    engine = request.getfixturevalue(request.param)
    gfxstack.environment.update({k: v for k, v in engine.environment.items() if k != "XDG_CACHE_HOME"})
    engine.location = lambda name: f"{'docker-daemon' if engine.name == 'docker' else 'containers-storage'}:{name}"
    return engine


def top_folder(engine, name):
    return Path(json.loads(engine("image", "inspect", name))[0]["GraphDriver"]["Data"]["UpperDir"])


def contents(report):
    return {key: value for key, value in report.items() if key not in ("artifact", "scan")}


def layered_image(folder):
    """It has both kinds of whiteout, links, a long name, and files that are alike across layers."""
    first = {"gone/a.so": hip.library("gfx906"), "opaque/b.so": hip.library("gfx900"), "data": LARGE, "over": LARGE[1:]}
    second = {".wh.gone": b"", "opaque/.wh..wh..opq": b"", "opaque/" + "n" * 150: hip.library("gfx942"), "over": b"2"}
    third = {"copy": LARGE, "same": images.HardLink("copy"), "link": images.Symlink("/etc/passwd"), "caf\xe9": b"3"}
    return images.layout(folder, first, second, {}, third, steps=["one", "two", "nothing", "three"])


def test_the_report_is_that_of_the_saved_image(gfxstack, store, tmp_path):
    name = load(store, layered_image(tmp_path / "image"))
    store("save", "--output", tmp_path / "saved.tar", name)
    in_place = gfxstack.check(store.location(name), "--gpu=gfx942")
    saved = gfxstack.check("saved.tar", "--gpu=gfx942")
    assert contents(in_place) == contents(saved)
    assert saved["size"]["dead_bytes"] > len(LARGE) and saved["size"]["duplicates"]
    # What was read in place did not answer for the archive's verified layers.
    assert (in_place["scan"]["layers_read"], saved["scan"]["layers_read"]) == (4, 4)


def test_a_layer_of_umoci_insert_is_read_in_place(gfxstack, store, tmp_path):
    layout = images.layout(tmp_path / "image", {"mark": str(random.random()).encode()})
    (tmp_path / "a.so").write_bytes(library := hip.library("gfx942") + b"odd")
    tool("umoci", "insert", "--image=image:latest", "a.so", "/a.so", cwd=tmp_path)
    name = load(store, layout)
    # The engine would refuse to save the changed file.
    (top_folder(store, name) / "a.so").write_bytes(library.replace(b"odd", b"new"))
    assert gfxstack.check(store.location(name), "--gpu=gfx942")["gpus"][0]["verdict"] == "covered"


def test_a_changed_store_does_not_poison_the_cache_of_verified_layers(gfxstack, store, tmp_path):
    mark = str(random.random()).encode()
    layout = images.layout(tmp_path / "image", {"a.so": hip.library("gfx942"), "mark": mark}, compress=bytes)
    name = load(store, layout)
    (top_folder(store, name) / "a.so").write_bytes(hip.library("gfx942").replace(b"gfx942", b"gfx906"))
    assert gfxstack.check(store.location(name), "--gpu=gfx942", status=1)["gpus"][0]["verdict"] != "covered"
    assert gfxstack.check("image", "--gpu=gfx942")["gpus"][0]["verdict"] == "covered"


def test_a_link_in_place_of_a_folder_does_not_lead_to_the_hosts_files(gfxstack, store, tmp_path):
    files = {"lib/a.so": hip.library("gfx942"), "mark": str(random.random()).encode()}
    name = load(store, images.layout(tmp_path / "image", files))
    images.write_tree(tmp_path / "host", {"a.so": files["lib/a.so"].replace(b"gfx942", b"gfx906")})
    tool("rm", "-r", top_folder(store, name) / "lib")
    (top_folder(store, name) / "lib").symlink_to(tmp_path / "host")
    assert "could not save the image" in gfxstack.refusal("check", store.location(name))


def test_a_layer_that_cannot_be_read_in_place_is_streamed(gfxstack, store, tmp_path):
    name = load(store, images.layout(tmp_path / "image", {"a": str(random.random()).encode()}))
    tool("truncate", "--size=+1", top_folder(store, name) / "a")
    # The engine itself notices the damage, which shows that it was asked.
    assert "could not save the image" in gfxstack.refusal("check", store.location(name))


def test_many_images_are_looked_up_at_once(gfxstack, store, tmp_path):
    base = {"base.so": hip.library("gfx942")}
    names = [
        store.location(load(store, images.layout(tmp_path / gpu, base, {"app.so": hip.library(gpu)})))
        for gpu in ("gfx906", "gfx942")
    ]
    for absent in ([], [store.location("localhost/gfxstack-absent:1")]):
        report = gfxstack.check("--each", *names, *absent, "--gpu=gfx942", status=2 if absent else 1)
        assert [each["gpus"][0]["verdict"] for each in report["images"]] == ["missing", "covered"]
