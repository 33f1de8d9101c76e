"""`build --file`: a user's own Dockerfile, on real engines and with Debian's hipcc."""

import json
import tempfile

import hip
import images
import pytest
from bases import build_base
from specs import KERNEL, build, members, targets_in

PLAIN = "COPY x.hip .\nRUN hipcc x.hip -o /usr/local/bin/x && cat /proc/sys/kernel/random/uuid > /stamp\n"
# As llama.cpp's: a default list in an ARG, which reaches CMake through a variable, and a last stage with the result.
LIKE_LLAMA_CPP = """\
ARG BASE
FROM ${BASE} AS build
# Unless otherwise specified, we make a fat build.
ARG ROCM_DOCKER_ARCH='gfx803;gfx900;gfx906'
ENV AMDGPU_TARGETS=${ROCM_DOCKER_ARCH}
WORKDIR /app
COPY . .
RUN HIPCXX=clang++-17 \\
    cmake -S . -B named -DCMAKE_HIP_ARCHITECTURES="$ROCM_DOCKER_ARCH" && cmake --build named
RUN ["sh", "-c", "HIPCXX=clang++-17 cmake -S . -B detected && cmake --build detected"]

FROM ${BASE} AS server
COPY --from=build /app/named/x /app/named
COPY --from=build /app/detected/x /app/detected
HEALTHCHECK CMD ["true"]

FROM ${BASE} AS never
RUN false
"""


@pytest.fixture
def compiler_base(engine, base_image):
    base = base_image(engine, "debian")
    if not engine.has(name := base.replace("-debian:", "-hipcc:")):
        packages = "cmake g++ hipcc libamdhip64-dev make rocminfo"
        install = f"RUN apt-get update && apt-get install -y --no-install-recommends {packages}"
        with tempfile.TemporaryDirectory() as context:
            build_base(engine, name, [f"FROM {base}", install], context)
    return name


def write_context(gfxstack, recipe, **files):
    tree = {"Dockerfile": recipe, "x.hip": KERNEL, **files}
    images.write_tree(gfxstack.folder / "app", {k: v.encode() if isinstance(v, str) else v for k, v in tree.items()})


def build_file(gfxstack, engine, *arguments, gpu="gfx90a,gfx1100", **options):
    return build(
        gfxstack, engine, "--file=app/Dockerfile", "app", "--gpu", gpu, "--host-network", *arguments, **options
    )


def history(engine, name):
    if engine.name == "buildah":
        return [step["created_by"] for step in json.loads(engine("inspect", "--type=image", name))["OCIv1"]["history"]]
    return engine("history", "--no-trunc", "--format={{.CreatedBy}}", name).splitlines()


def test_plain_hipcc_builds_for_exactly_the_named_gpus_and_leaves_no_trace(gfxstack, engine, compiler_base):
    write_context(gfxstack, recipe := f"FROM {compiler_base}\n{PLAIN}")
    first = build_file(gfxstack, engine, "--format=json")
    assert targets_in(engine, first.name, "/usr/local/bin/x") == ["gfx1100", "gfx90a"]
    assert [gpu["result"] for gpu in json.loads(first.stdout)["test"]["gpus"]] == ["passed", "passed"]
    assert (gfxstack.folder / "app/Dockerfile").read_text() == recipe

    config = engine.config(first.name)
    assert (config["Env"], config["Labels"]["gfxstack.gpus"]) == (engine.config(compiler_base)["Env"], "gfx90a,gfx1100")
    steps = [
        step
        for step in history(engine, first.name)
        if "LABEL" not in step and step not in history(engine, compiler_base)
    ]
    assert any("/bin/sh -c hipcc x.hip" in step for step in steps)
    assert [step for step in steps if "gfx" in step or "mount" in step] == []
    listing = "ls -A / /etc | grep -v '^stamp$\\|^x.hip$'"
    assert engine.shell(first.name, listing) == engine.shell(compiler_base, listing)

    again, other = (build_file(gfxstack, engine, "--skip-gpu-test", gpu=gpu) for gpu in ("mi250x,7900xtx", "gfx1030"))
    stamps = [engine.shell(each.name, "cat /stamp") for each in (first, again, other)]
    assert stamps[0] == stamps[1] != stamps[2]
    assert targets_in(engine, other.name, "/usr/local/bin/x") == ["gfx1030"]


def test_a_recipe_like_llama_cpps(gfxstack, engine, compiler_base):
    project = "cmake_minimum_required(VERSION 3.21)\nproject(x HIP)\nadd_executable(x x.hip)\n"
    write_context(gfxstack, LIKE_LLAMA_CPP, **{"CMakeLists.txt": project})
    result = build_file(gfxstack, engine, "--target=server", "--build-arg", f"BASE={compiler_base}", "--skip-gpu-test")
    assert "setting ARG ROCM_DOCKER_ARCH=gfx90a;gfx1100" in result.stderr
    for program in ("/app/named", "/app/detected"):
        assert targets_in(engine, result.name, program) == ["gfx1100", "gfx90a"]
    assert any("HEALTHCHECK" in step for step in history(engine, result.name))


def test_a_hard_coded_gpu_is_refused_by_lint_or_else_by_check(gfxstack, engine, compiler_base):
    write_context(gfxstack, f"FROM {compiler_base}\n" + PLAIN.replace("hipcc", "hipcc --offload-arch=gfx906"))
    early = build_file(gfxstack, engine, status=1)
    assert "error[gpu-not-in-list]" in early.stdout and "nothing was built" in early.stderr
    late = build_file(gfxstack, engine, "--ignore=gpu-not-in-list", "--output=image.tar", status=1)
    assert "error[missing-gpu-code]" in late.stdout and "it has gfx906" in late.stdout
    assert not engine.has(early.name) and not engine.has(late.name) and not (gfxstack.folder / "image.tar").exists()


def test_steps_see_the_gpus_as_any_user_and_keep_their_own_values(gfxstack, engine, compiler_base, derived_base):
    base = derived_base(
        engine, compiler_base, ["ENV PYTORCH_ROCM_ARCH=gfx803", "RUN echo libm.so.6 > /etc/ld.so.preload"]
    )
    steps = [
        "ENV GPU_ARCHS=own",
        "COPY ops.so /opt/",
        "USER 1234",
        "RUN echo $PYTORCH_ROCM_ARCH $GPU_ARCHS $(rocm_agent_enumerator) $(rocminfo | grep -c amdhsa) > /tmp/seen",
        'SHELL ["bash", "-c"]',
        "run \\\n unset GPU_TARGETS; echo $HCC_AMDGPU_TARGET $(printenv GPU_TARGETS) $(ls /dev/kfd) >> /tmp/seen",
    ]
    write_context(
        gfxstack, "\ufeff" + "\r\n".join([f"FROM \\\n {base}", *steps]), **{"ops.so": hip.library("gfx90a", "gfx1100")}
    )
    result = build_file(gfxstack, engine, "--skip-gpu-test")
    seen = engine.shell(result.name, "cat /tmp/seen /etc/ld.so.preload")
    assert seen == "gfx90a;gfx1100 own gfx90a gfx1100 2\ngfx90a,gfx1100\nlibm.so.6\n"
    assert "PYTORCH_ROCM_ARCH=gfx803" in engine.config(result.name)["Env"]


def test_secrets_ignore_files_slim_and_an_output_for_each_gpu(gfxstack, engine, base_image):
    recipe = f"FROM {base_image(engine, 'debian')}\nARG WORD\nCOPY . /opt/\n"
    recipe += "RUN --mount=type=secret,id=key echo $WORD $(wc -c < /run/secrets/key) $(ls /opt) > /seen\n"
    files = {"ops.so": hip.library("gfx90a", "gfx1100"), ".dockerignore": "/Dockerfile\r\nx.hip"}
    write_context(gfxstack, recipe, **files)
    (gfxstack.folder / "key").write_text("12345")
    flags = ["--secret=id=key,src=key", "--build-arg=WORD", "--each-gpu", "--slim=all", "--output=app/out.tar"]
    result = build_file(gfxstack, engine, *flags, env={"WORD": "hello"})
    for gpu in ("gfx90a", "gfx1100"):
        engine.names.append(name := result.name.replace(":latest", f":{gpu}"))
        assert engine.shell(name, "cat /seen") == "hello 5 ops.so\n"
        assert targets_in(engine, name, "/opt/ops.so") == [gpu]
        assert "manifest.json" in members(gfxstack.folder / f"app/out-{gpu}.tar")


def test_a_failed_step_is_shown_as_the_user_wrote_it(gfxstack, engine, base_image):
    write_context(gfxstack, f"FROM {base_image(engine, 'debian')}\nRUN echo no $((6 * 7)) && false\n")
    message = build_file(gfxstack, engine, status=2).stderr
    assert "no 42" in message and "`RUN echo no $((6 * 7)) && false` failed" in message


def test_a_remote_builder_and_a_registry(gfxstack, empty_engine, remote_builder, served_base, registry):
    docker = empty_engine("docker")
    write_context(
        gfxstack,
        f"FROM {served_base}\nCOPY ops.so /\nRUN echo $GPU_TARGETS > /seen",
        **{"ops.so": hip.library("gfx942")},
    )
    pushed = f"docker://{registry}/team/own:1"
    result = build_file(gfxstack, docker, "--builder", remote_builder(docker), "--output", pushed, gpu="gfx942")
    assert docker.shell(result.name, "cat /seen") == "gfx942\n"
    assert gfxstack.check(pushed)["gpus"][0]["verdict"] == "covered"


@pytest.mark.parametrize(
    ("declared", "gpu", "expected"),
    [
        ("ARG PYTORCH_ROCM_ARCH", "gfx90a,gfx942", ["PYTORCH_ROCM_ARCH=gfx90a;gfx942"]),
        ("ARG FA_GPU_ARCHS=gfx942", "gfx90a:xnack+,gfx942", ["FA_GPU_ARCHS=gfx90a;gfx942"]),
        ('ARG LIST="gfx900 gfx906"', "gfx90a,gfx942", ["LIST=gfx90a gfx942"]),
        ("ARG A\nARG AB\nRUN hipcc --offload-arch=${AB} x.hip", "gfx90a,gfx942", ["AB=gfx90a,gfx942"]),
        ("ARG FAMILY=gfx1151\nARG VERSION=7.2", "gfx90a,gfx942", []),
        ("ARG FAMILY=gfx1151\nARG OWN=gfx900,gfx906", "gfx942", ["FAMILY=gfx942"]),
    ],
)
def test_which_arguments_get_the_list(gfxstack, declared, gpu, expected):
    write_context(gfxstack, f"FROM ubuntu:24.04\n{declared}\n")
    message = gfxstack.refusal(
        "build", "-f", "app/Dockerfile", "app", "--gpu", gpu, "--build-arg=OWN=1", env={"PATH": "/nowhere"}
    )
    assert [
        line.removeprefix("setting ARG ") for line in message.splitlines() if line.startswith("setting")
    ] == expected
    assert "no container engine" in message


@pytest.mark.parametrize(
    ("arguments", "complaint"),
    [
        ("app/Dockerfile", "gfxstack build --file app/Dockerfile CONTEXT --gpu LIST"),
        ("app", "gfxstack build --file app/Dockerfile CONTEXT --gpu LIST"),
        ("--file app/Dockerfile app", "needs the GPUs"),
        ("--file app/Dockerfile nowhere --gpu gfx942", "is not a folder"),
        ("--file app/x.hip app --gpu gfx942", "is not a Dockerfile"),
        ("--file app/Dockerfile app --gpu gfx942 --target absent", "no stage 'absent'"),
        ("--file app/Dockerfile app --gpu gfx942 --locked", "--locked is for a spec"),
        ("--file app/Dockerfile app --gpu gfx942 --output app/x.hip", "would change an input"),
        ("app --build-arg A=1", "needs --file"),
    ],
)
def test_what_is_refused_before_an_engine_is_needed(gfxstack, arguments, complaint):
    write_context(gfxstack, "FROM ubuntu:24.04\n")
    assert complaint in gfxstack.refusal("build", *arguments.split(), env={"PATH": "/nowhere"})
