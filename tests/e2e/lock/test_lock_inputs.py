"""What a spec, its requirements and the environment ask of `lock` is honoured or refused."""

import subprocess
import time
import tomllib

import pytest
from indexes import wheel
from program import EXECUTABLE
from specs import write_spec

OTHER_HASH = "0" * 64


def require_lines(stack, text, key="requirements", packages=()):
    (stack.folder / "r.txt").write_bytes(text.encode())
    stack.write(list(packages), f'{key} = ["r.txt"]')


def test_a_hash_chooses_among_the_files_and_makes_the_lock_stale(stack):
    files = [wheel("acme", "1.0"), wheel("acme", "1.0", tag="cp313-cp313-manylinux_2_28_x86_64")]
    stack.general.add(*files)
    require_lines(stack, "acme==1.0\n")
    stack.lock()
    assert len(stack.pins["packages"]["acme"]["sha256"]) == 2
    require_lines(stack, f"ACME==1.0 \\\n  --hash=sha256:{files[1].sha256} \\\n  --hash sha256:{OTHER_HASH}\n")
    assert "would not check" in stack.gfxstack.refusal("render")
    stack.lock()
    assert stack.pins["packages"]["acme"]["sha256"] == [files[1].sha256]
    assert files[0].sha256 not in stack.gfxstack("render").stdout


@pytest.mark.parametrize(
    ("key", "text", "message"),
    [
        ("requirements", f"acme==1.0 --hash=sha256:{OTHER_HASH}", "no file of acme 1.0"),
        ("constraints", f"acme==1.0 --hash=sha256:{OTHER_HASH}", "no file of acme 1.0"),
        ("requirements", "--require-hashes", "no hash for acme 1.0"),
        ("requirements", "acme==1.0 --hash=md5:00", "r.txt:1: 'md5:00' is not a hash"),
        ("requirements", "-i http://127.0.0.1:1/simple", "another index is named already"),
        ("constraints", "acme-1.0-py3-none-any.whl", "cannot name the wheel"),
    ],
)
def test_what_cannot_be_honoured_is_refused(stack, key, text, message):
    stack.general.add(wheel("acme", "1.0"))
    require_lines(stack, text, key, ["acme"])
    assert message in stack.gfxstack.refusal("lock")
    assert not (stack.folder / "gfxstack.lock").exists()


@pytest.mark.parametrize("end", ["\n", "\r\n", "\r"])
def test_requirements_may_have_any_line_end(stack, end):
    stack.general.add(wheel("acme", "1.0"), wheel("acme", "2.0"), wheel("other", "1.0"))
    require_lines(stack, end.join(["# ours", "acme \\", "<2", "other  # theirs", ""]))
    assert stack.lock() == {"acme": "1.0", "other": "1.0"}


@pytest.mark.parametrize(
    "variable", ["UV_INDEX", "UV_EXTRA_INDEX_URL", "PIP_EXTRA_INDEX_URL", "named", "PIP_FIND_LINKS"]
)
def test_a_private_index_in_the_environment_comes_before_the_general_one(stack, index, variable):
    stack.general.add(wheel("acme", "9.9"))
    private = index([wheel("acme", "1.0")], login=("me", "s3cret"), flat=variable == "PIP_FIND_LINKS")
    environment = {variable: private.url_with_login}
    if variable == "named":
        environment = {
            "UV_INDEX": f"in-house={private.url}",
            "UV_INDEX_IN_HOUSE_USERNAME": "me",
            "UV_INDEX_IN_HOUSE_PASSWORD": "s3cret",
        }
    stack.write(["acme"])
    assert stack.lock(env=environment) == {"acme": "1.0"}
    assert "s3cret" not in stack.text + stack.result.stderr


def test_locks_at_the_same_time_lose_no_variant(stack, serve):
    names = ["a", "b", "c"]
    asked = set()

    def answer_when_all_have_asked(exchange):
        asked.add(exchange.path)
        deadline = time.monotonic() + 60
        while len(asked) < len(names) and time.monotonic() < deadline:
            time.sleep(0.05)
        exchange.reply(404)

    slow = serve(answer_when_all_have_asked)
    stack.general.add(*(wheel(name, "1.0") for name in names))
    variants = "".join(f'[variants.{name}]\npython.packages = ["{name}"]\n' for name in names)
    stack.write([], f'extra_indexes = ["{slow.url}/simple"]', variants)
    runs = [
        subprocess.Popen([EXECUTABLE, "lock", "--variant", name], cwd=stack.folder, env=stack.gfxstack.environment)
        for name in names
    ]
    assert [run.wait(120) for run in runs] == [0, 0, 0]
    assert sorted(tomllib.loads(stack.text)["variants"]) == names


@pytest.mark.parametrize("command", ["render", "lock", "build"])
@pytest.mark.parametrize(
    ("base", "keys", "message"),
    [
        ('debian = "trixie"', 'rocm.version = "7.2"', "Debian trixie has ROCm 5.7"),
        ('debian = "sid"', 'rocm.version = "7.2"', "Debian sid has ROCm 6.4"),
        ('image = "debian:12"', 'rocm = { from = "distribution", version = "5.7" }', "has ROCm 5.2"),
        ('debian = "trixie"', 'rocm.mirror = "https://host.invalid"', "rocm.mirror has no effect"),
    ],
)
def test_a_key_without_effect_is_refused(gfxstack, tmp_path, command, base, keys, message):
    write_spec(tmp_path, keys + "\n", base=base)
    assert message in gfxstack.refusal(command)


def test_the_version_that_debian_has_is_accepted(gfxstack, tmp_path):
    write_spec(tmp_path, 'rocm.version = "5.7"\n')
    assert "debian-trixie.tar" in gfxstack("render").stdout


@pytest.mark.parametrize("form", ["{} = 1", "[{}]", "[[{}]]", "x = {{ {} = 1 }}"])
@pytest.mark.parametrize("part", ["a", '"=,#"', "'a' "])
def test_a_key_of_very_many_parts_is_refused(gfxstack, tmp_path, form, part):
    (tmp_path / "gfxstack.toml").write_text("# one\n" + form.format(".".join([part] * 100_000)))
    assert "gfxstack.toml:2: a key has more than the limit of 100 parts" in gfxstack.refusal("render")


def test_dots_in_text_are_no_key(gfxstack, tmp_path):
    dots = "." * 500
    quotes = "'" * 3
    write_spec(tmp_path, f"# {dots}\n[image.labels]\na = \"\\\"{dots}\"\nb = {quotes}{dots}'{quotes}\nc = '{dots}'\n")
    assert gfxstack("render").stdout.count(dots) == 3
