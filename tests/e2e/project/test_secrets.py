"""Secrets stay out of reports and out of images."""

import pytest
from samples import image, programs
from specs import write_spec

STEPS = [
    "ARG K=secret-one",
    "RUN |1 K=secret-one /bin/bash -o pipefail -c git clone https://host.invalid/$K/r && make -C r install # buildkit",
    "|2 A=secret-two B=ok /bin/sh -c pip install git+https://me:secret-three@host.invalid/r",
    "ADD https://host.invalid/secret-one/a.tar?token=secret-four /",
    "/bin/sh -c HF_TOKEN=secret-five hf download a || true",
]


@pytest.mark.parametrize("form", ["text", "json", "sarif", "html"])
def test_no_format_shows_the_secrets_of_a_history(gfxstack, form):
    name = image(gfxstack, "image", *(programs(**{f"app{n}": "gfx906"}) for n in range(len(STEPS))), steps=STEPS)
    text = gfxstack("check", name, "--gpu", "gfx942", "--verbose", "--format", form, status=1).stdout
    assert "secret" not in text and "unpinned-source" in text


@pytest.mark.parametrize("form", ["text", "json", "sarif"])
def test_lint_shows_neither_a_login_nor_a_build_argument(gfxstack, tmp_path, form):
    lines = ["FROM rocm/dev-ubuntu-24.04:7.2", "ARG K", "RUN pip install git+https://me:secret@host.invalid/a"]
    lines += ["RUN git clone https://host.invalid/$K/b && cd b && make install"]
    (tmp_path / "Dockerfile").write_text("\n".join(lines))
    text = gfxstack(
        "lint", "Dockerfile", "--build-arg", "K=secret-two", "--verbose", "--format", form, status=None
    ).stdout
    assert "secret" not in text and "unpinned-source" in text


def test_an_error_hides_the_login_in_an_address(gfxstack):
    assert "secret" not in gfxstack.refusal("check", "docker://me:secret@127.0.0.1:1/a")


def copied(gfxstack, files, keys="[components.app]\npath = 'app'\nbuild = 'make'\n"):
    write_spec(gfxstack.folder / "spec", keys, {"app/Makefile": "", **files})
    copied.result = gfxstack("render", "spec", "--output", "context")
    top = next((gfxstack.folder / "context").rglob("Makefile")).parent
    return {str(path.relative_to(top)) for path in top.rglob("*") if path.is_file()} - {"Makefile"}


@pytest.mark.parametrize("name", [".dockerignore", ".containerignore"])
def test_the_ignore_file_of_the_spec_is_honoured(gfxstack, name):
    patterns = "\ufeff# notes\r\n**/*.log\r\n/app/data\r\n!app/data/keep\r\n*.txt\r\n  app/b?  \r\n"
    names = ["a.log", "deep/er/a.log", "data/big", "data/keep", "a.txt", "b1", "b12"]
    assert copied(gfxstack, {name: patterns} | {f"app/{each}": "" for each in names}) == {"data/keep", "a.txt", "b12"}


def test_a_folders_own_ignore_file_is_honoured(gfxstack):
    assert copied(gfxstack, {"app/.dockerignore": "*.txt\n.*\n", "app/a.txt": "", "app/b/a.txt": ""}) == {"b/a.txt"}


def test_a_folder_that_is_ignored_whole_is_refused(gfxstack, tmp_path):
    write_spec(tmp_path, "[image.files]\n'/app' = 'app'\n", {"app/a": "", ".dockerignore": "*\n"})
    assert "excludes" in gfxstack.refusal("render")


def test_a_secret_is_copied_only_if_the_spec_names_it(gfxstack, tmp_path):
    key = "-----BEGIN OPENSSH " + "PRIVATE KEY-----\n"
    files = {"app/.env": "", "app/.env.example": "", "app/a/.netrc": "", "app/deploy": key, "app/id_rsa.pub": ""}
    keys = "[image.files]\n'/app' = 'app'\n'/etc/app.env' = 'app/.env'\n"
    assert copied(gfxstack, files, keys) == {".env.example", "id_rsa.pub"}
    assert "does not get app/.env, app/a/.netrc and app/deploy" in copied.result.stderr
    recipe = (tmp_path / "context/Containerfile").read_text()
    assert "COPY app/.env /etc/app.env" in recipe and (tmp_path / "context/app/.env").exists()
    # Built in the spec's folder, it would copy them.
    assert "COPY app /app" not in recipe and "spec's folder" not in recipe


def test_a_requirements_file_with_a_login_is_not_copied(gfxstack):
    keys = "[python]\nrequirements = ['app/private.txt', 'app/public.txt']\n[image.files]\n'/app' = 'app'\n"
    files = {"app/private.txt": "--extra-index-url https://me:secret@host.invalid/simple\n", "app/public.txt": "six\n"}
    assert copied(gfxstack, files, keys) == {"public.txt"}
