"""The plans of gfxstack run, as --print gives them. test_run_engines.py starts them."""

import itertools
import json
import os
import shlex
import subprocess

import hosts
import pytest
import samples
import stacks
import yaml
from engines import from_conda
from hosts import GIB, Device, Gpu
from kubernetes_validate import validate
from odd_arguments import ARGUMENTS

OVERRIDE = "HSA_OVERRIDE_GFX_VERSION"


@pytest.fixture
def plan(gfxstack, tmp_path):
    """The argv for the host at tmp_path/host, where no engine is installed."""

    def run(*arguments, image="app:1", engine="docker", **env):
        arguments = ["run", image, "--print", "--format", "json", "--engine", engine, "--sysroot", "host", *arguments]
        run.result = gfxstack(*arguments, env={"PATH": f"{tmp_path}/bin", "HOME": str(tmp_path), **env})
        run.document = json.loads(run.result.stdout)
        return run.document["argv"]

    run.host = tmp_path / "host"
    return run


def values(argv, flag):
    return [value for name, value in itertools.pairwise(argv) if name == flag]


def minors(argv):
    return [int(path.split("renderD")[1]) for path in values(argv, "--device") if "renderD" in path]


def gpu_variables(argv):
    pairs = (text.partition("=") for text in values(argv, "-e") + values(argv, "--env"))
    return {name: value for name, _, value in pairs if name.startswith((*hosts.MASKS, "HSA_"))}


def test_a_plan_needs_neither_the_image_nor_the_engine(plan):
    group = os.getgid() or 993
    hosts.make(plan.host, Gpu(render=Device(0o660, group)), ram=64 * GIB)
    argv = plan("--", *ARGUMENTS)
    assert argv[:2] == ["docker", "run"]
    assert argv[-len(ARGUMENTS) - 1 :] == ["app:1", *ARGUMENTS]
    assert values(argv, "--device") == ["/dev/kfd", "/dev/dri/renderD128"]
    assert values(argv, "--group-add") == [str(group)]
    assert (values(argv, "--shm-size"), values(argv, "--ulimit")) == (["32768m"], ["memlock=-1:-1"])
    assert "its GPU code was not read" in plan.result.stderr


def test_the_printed_command_can_be_pasted(gfxstack, plan, tmp_path):
    hosts.make(plan.host, "gfx942")
    options = ["--env", "NOTE=$(id) 'a'", "--", *ARGUMENTS]
    argv = plan(*options)
    text = gfxstack("run", "app:1", "--print", "--sysroot", "host", *options, env={"PATH": "/none", "HOME": "/"}).stdout
    hosts.write(tmp_path, "bin/docker", "#!/bin/sh\nprintf '%s\\0' docker \"$@\"").chmod(0o755)
    assert (
        subprocess.check_output(["/bin/sh", "-c", text], env={"PATH": tmp_path / "bin"}, text=True)[:-1].split("\0")
        == argv
    )


@pytest.mark.parametrize(
    ("variables", "devices", "inside"),
    [
        ({}, [128, 129, 130, 131], {}),
        ({"HIP_VISIBLE_DEVICES": "1,3"}, [129, 131], {}),
        ({"ROCR_VISIBLE_DEVICES": "1,2", "HIP_VISIBLE_DEVICES": "1"}, [130], {}),
        ({"ROCR_VISIBLE_DEVICES": hosts.uuid(3)}, [131], {}),
        ({"HIP_VISIBLE_DEVICES": "3,1"}, [129, 131], {"ROCR_VISIBLE_DEVICES": "1,0", "HIP_VISIBLE_DEVICES": "0,1"}),
        (
            {**dict.fromkeys(["ROCR_VISIBLE_DEVICES", "CUDA_VISIBLE_DEVICES"], "2,3"), "SLURM_JOB_ID": "7"},
            [130, 131],
            {},
        ),
        ({"HIP_VISIBLE_DEVICES": "0", OVERRIDE: ""}, [128], {}),
        ({"HIP_VISIBLE_DEVICES": "0", OVERRIDE: "10.3.0"}, [128], {OVERRIDE: "10.3.0"}),
        ({"HIP_VISIBLE_DEVICES": "2,3", f"{OVERRIDE}_4": "10.3.0"}, [130, 131], {f"{OVERRIDE}_2": "10.3.0"}),
    ],
)
def test_masks_choose_the_devices_and_are_not_passed_on(plan, variables, devices, inside):
    hosts.make(plan.host, *["gfx1032"] * 4)
    argv = plan(**variables)
    assert (minors(argv), gpu_variables(argv)) == (devices, inside)


def test_only_served_or_wanted_gpus_are_passed(gfxstack, plan):
    hosts.make(plan.host, "gfx1036", Gpu("gfx1100", used=20 * GIB), "gfx1100", "gfx90a")
    image = samples.image(gfxstack, "image", samples.programs(app="gfx1100"), env={"HIP_VISIBLE_DEVICES": "3"})
    argv = plan(image=image, engine="podman")
    assert (minors(argv), gpu_variables(argv), argv[-1]) == ([129, 130], {"HIP_VISIBLE_DEVICES": "0,1"}, "oci:image")
    assert "leaving out 2 GPUs (gfx1036 and gfx90a): the image cannot serve" in plan.result.stderr
    assert minors(plan("--min-free", "10G", image=image)) == [130]
    assert minors(plan()) == [129, 130, 131]
    assert minors(plan("--gpu", "gfx1036,mi210")) == [128, 131]
    assert minors(plan("--pick", "2")) == [129, 130]


@pytest.mark.parametrize(
    ("files", "env", "said"),
    [
        (lambda: samples.programs(app="gfx1030"), {}, f"--env {OVERRIDE}=10.3.0"),
        (lambda: {"etc/motd": b""}, {}, "neither HIP nor code for AMD GPUs"),
        (lambda: stacks.torch("2.9.1", None, "12.8") | samples.programs(app="gfx1032"), {}, "cuda-torch"),
        (lambda: samples.programs(app="gfx1032"), {OVERRIDE: "11.0.0"}, "of another generation"),
        (lambda: samples.programs(app="gfx1032"), {"HIP_VISIBLE_DEVICES": "1"}, "HIP_VISIBLE_DEVICES=1"),
    ],
)
def test_what_cannot_run_is_refused_unless_forced(gfxstack, plan, files, env, said):
    hosts.make(plan.host, "gfx1032")
    image = samples.image(gfxstack, "image", files())
    result = gfxstack("run", image, "--print", "--sysroot", "host", env=env, status=1)
    assert result.stdout == "" and said in result.stderr
    assert plan("--force", image=image, **env)[-1] == "oci:image"
    assert not plan.document["scanned"]


def test_a_forced_start_without_a_gpu_says_that_the_container_gets_none(plan):
    plan.host.mkdir()
    assert minors(plan("--force")) == [] and "the container gets none" in plan.result.stderr
    hosts.make(plan.host, "gfx1100")
    assert minors(plan("--force")) == [128] and "gets none" not in plan.result.stderr


def test_an_image_with_only_hip_or_with_a_safe_override_starts(gfxstack, plan):
    hosts.make(plan.host, "gfx1032")
    tools = samples.image(gfxstack, "tools", {"usr/lib/libamdhip64.so.6": stacks.elf("libamdhip64.so.6")})
    assert minors(plan(image=tools)) == [128]
    image = samples.image(gfxstack, "image", samples.programs(app="gfx1030"))
    assert gpu_variables(plan("--env", f"{OVERRIDE}=10.3.0", image=image)) == {OVERRIDE: "10.3.0"}


@pytest.mark.parametrize("engine", ["docker", "apptainer"])
def test_secrets_are_on_no_command_line(plan, engine):
    hosts.make(plan.host, "gfx942")
    given = ["--env", "my_api_key=hunter2", "--env", "DB=pg://u:hunter2@db", "--env", "OWN", "--share", "huggingface"]
    argv = plan(*given, engine=engine, HF_TOKEN="hunter2", OWN="hunter2")
    assert "hunter2" not in plan.result.stdout + plan.result.stderr
    assert len(plan.document["secrets"]) == 2
    assert engine == "apptainer" or {"HF_TOKEN", "OWN", "DB", "my_api_key"} <= set(values(argv, "-e"))


def test_rootless_podman_keeps_groups_and_its_limits(plan, tmp_path):
    hosts.make(plan.host, Gpu(render=Device(0o660)))
    hosts.write(plan.host, "proc/self/limits", "Max locked memory  65536  8388608  bytes")
    hosts.write(plan.host, "sys/fs/selinux/enforce", 1)
    hosts.write(plan.host, "sys/fs/selinux/booleans/container_use_devices", "0 0")
    info = {"host": {"security": {"rootless": True}, "ociRuntime": {"name": "runc"}}}
    hosts.write(tmp_path, "bin/podman", f"#!/bin/sh\n[ $1 = info ] && echo '{json.dumps(info)}'").chmod(0o755)
    hosts.write(tmp_path, "bin/crun", "").chmod(0o755)
    argv = plan(engine="podman")
    assert argv[:4] == ["podman", "--runtime", "crun", "run"]
    assert values(argv, "--group-add") == ["keep-groups"]
    assert values(argv, "--ulimit") + values(argv, "--security-opt") == ["memlock=8388608:8388608", "label=disable"]


def test_cdi_is_matched_by_render_node_and_only_while_it_is_true(gfxstack, plan):
    hosts.make(plan.host, "gfx942", "gfx942")
    hosts.cdi(plan.host, {"0": [129], "1": [128], "all": [128, 129]})
    assert values(plan(engine="podman", HIP_VISIBLE_DEVICES="0"), "--device") == ["amd.com/gpu=1"]
    assert minors(plan(HIP_VISIBLE_DEVICES="0")) == [128]
    written = plan.host / "etc/cdi/amd.json"
    written.with_suffix(".yaml").write_text(yaml.safe_dump(yaml.safe_load(written.read_text())))
    written.unlink()
    assert values(plan(engine="podman", HIP_VISIBLE_DEVICES="0"), "--device") == ["amd.com/gpu=1"]
    written.with_suffix(".yaml").write_text("devices: [")
    assert minors(plan(engine="podman")) == [128, 129]
    hosts.cdi(plan.host, {"0": [129], "1": [136]})
    assert minors(plan(engine="podman")) == [128, 129]
    hosts.write(plan.host, "etc/cdi/amd.json", "{")
    assert minors(plan(engine="podman")) == [128, 129]


def test_rdma_and_wsl(plan, tmp_path):
    hosts.adapter(hosts.make(plan.host, "gfx942"))
    assert "/dev/infiniband" in values(plan(), "--device") and values(plan(), "--cap-add") == ["IPC_LOCK"]
    plan.host.rename(tmp_path / "earlier")
    hosts.write(hosts.wsl(plan.host), "opt/rocm/lib/librocdxg.so", "")
    argv = plan("--private")
    assert (values(argv, "--device"), gpu_variables(argv)) == (["/dev/dxg"], {"HSA_ENABLE_DXG_DETECTION": "1"})
    assert values(argv, "-v") == ["/opt/rocm/lib/librocdxg.so:/usr/lib/librocdxg.so:ro"]


def test_a_task_at_a_site_gets_its_gpu_cpus_binds_and_variables(plan):
    hosts.write(hosts.make(plan.host, *["gfx90a"] * 8), "opt/cray/x", "")
    job = {**dict.fromkeys(hosts.MASKS, "0,1,2,3,4,5,6,7"), "SLURM_JOB_ID": "7", "SLURM_LOCALID": "2", "USER": "ada"}
    argv = plan("--site", "lumi", "--per-task", "--", "python", image="a.sif", engine="singularity", **job)
    assert argv[:5] == ["taskset", "--cpu-list", "17-23", "singularity", "exec"]
    assert gpu_variables(argv) == {**dict.fromkeys(hosts.MASKS, "0"), "ROCR_VISIBLE_DEVICES": "2"}
    assert values(argv, "--bind") == ["/opt/cray"]
    assert "MIOPEN_USER_DB_PATH=/tmp/ada-miopen-cache" in argv
    assert not {"--rocm", "--contain"} & set(argv)

    hosts.write(plan.host, "proc/self/status", "Cpus_allowed_list:\t1-7,9")
    assert plan("--site", "lumi", "--per-task", image="a.sif", engine="apptainer", **job)[0] == "apptainer"
    assert "no CPUs are bound" in plan.result.stderr
    assert values(plan("--bind-cpus"), "--cpuset-cpus") == ["1-7,9"]


@pytest.mark.parametrize(
    ("arguments", "complaint"),
    [
        ("app python x.py", "goes after `--`"),
        ("app --print --gpu gfx1100", "no visible GPU is gfx1100"),
        ("app --print --pick 2", "2 GPUs wanted, and 1 suitable"),
        ("app --print --per-task", "needs SLURM_LOCALID"),
        ("app --print --env 'A B=1'", "cannot name a variable"),
        ("app --print --bind absent:/x", "there is no file or folder 'absent'"),
        ("app --print --engine apptainer --user 1", "leave out --user"),
        ("docker://--privileged --print", "is not the name of an image"),
        ("app --as compose", "--as needs --gpu"),
        ("app --as kubernetes --gpu gfx942 --user ada", "must be UID or UID:GID"),
        ("app --format json", "--format needs --print"),
        ("app", "docker is not installed"),
    ],
)
def test_what_is_refused(gfxstack, plan, arguments, complaint):
    hosts.make(plan.host, "gfx942")
    assert complaint in gfxstack.refusal("run", "--sysroot", "host", *shlex.split(arguments), env={"PATH": "/none"})


def manifest(gfxstack, kind, *options):
    given = ["--env", "NOTE=a: $B #c", "--env", "API_KEY=hunter2", "--bind", "/data:/mnt:ro", "--user", "1000:1000"]
    arguments = ["run", "registry.example/Team/My_App:1", "--print", "--as", kind, *given, *options, "--", *ARGUMENTS]
    text = gfxstack(*arguments, env={"PATH": "/none", "HF_TOKEN": "hunter2"}).stdout
    assert "hunter2" not in text
    return text


def test_the_pod_is_valid_against_the_schema_of_kubernetes(gfxstack):
    pod = yaml.safe_load(manifest(gfxstack, "kubernetes", "--gpu", "mi300x", "--pick", "8"))
    validate(pod, "1.32", strict=True)
    (container,) = pod["spec"]["containers"]
    assert [word.replace("$$", "$") for word in container["args"]] == ARGUMENTS
    assert container["resources"] == {"limits": {"amd.com/gpu": 8}}
    assert "'values': ['74a1', '74a9', '74b5', '74bd']" in repr(pod["spec"]["affinity"])
    validate(yaml.safe_load(manifest(gfxstack, "kubernetes", "--gpu", "rdna3")), "1.32", strict=True)


def test_real_compose_accepts_the_service_and_reads_its_text_as_text(gfxstack, tmp_path):
    (tmp_path / "compose.yaml").write_text(manifest(gfxstack, "compose", "--gpu", "7900xtx"))
    argv = [from_conda("docker-compose"), "--project-name", "test", "config", "--format", "json"]
    text = subprocess.check_output(argv, cwd=tmp_path, env={"RENDER_GID": "993", "API_KEY": "k", "B": "expanded"})
    service = json.loads(text.replace(b"$$", b"$"))["services"]["my-app"]
    assert service["command"] == ARGUMENTS
    assert service["environment"] == {"NOTE": "a: $B #c", "API_KEY": "k"}
    assert service["group_add"] == ["993"]
    assert [device["source"] for device in service["devices"]] == ["/dev/kfd", "/dev/dri"]


def test_a_manifest_is_refused_for_gpus_that_the_image_does_not_serve(gfxstack):
    arguments = ["run", samples.image(gfxstack, "image", samples.programs(app="gfx942")), "--as", "compose", "--gpu"]
    assert "services:" in gfxstack(*arguments, "mi300x").stdout
    assert "cannot serve gfx1100" in gfxstack(*arguments, "mi300x,gfx1100", status=1).stderr


@pytest.mark.parametrize(
    ("flags", "advice"), [("-it --rm", "leave it out"), ("-v /a:/b", "write --bind"), ("--name x", "--engine-arg=")]
)
def test_dockers_flags_get_advice(gfxstack, flags, advice):
    assert advice in gfxstack.refusal("run", *flags.split(), "app:1", "--print")


TOKENS = {"HF_TOKEN": "hf_secret", "WANDB_API_KEY": "secret"}


def test_tokens_and_the_model_cache_are_shared_only_when_asked(plan, tmp_path):
    hosts.make(plan.host, "gfx942")
    (tmp_path / "cache/huggingface").mkdir(parents=True)
    argv = plan(**TOKENS)
    assert values(argv, "-v") + values(argv, "-e") == []
    argv = plan("--share", "huggingface", **TOKENS)
    assert values(argv, "-v") == [f"{tmp_path}/cache/huggingface:/var/cache/huggingface"]
    assert values(argv, "-e") == ["HF_HOME=/var/cache/huggingface", "HF_TOKEN"]
    assert values(plan("--share", "huggingface", "--user", "4242"), "-v") == []
    assert "could not write there" in plan.result.stderr


@pytest.mark.parametrize("form", ["compose", "kubernetes"])
def test_a_manifest_names_no_token_unasked(gfxstack, form):
    words = ["run", "app:1", "--as", form, "--gpu", "mi300x"]
    assert "HF_TOKEN" not in gfxstack(*words, env=TOKENS).stdout
    assert "HF_TOKEN" in gfxstack(*words, "--share", "huggingface", env=TOKENS).stdout


def test_a_label_only_suggests_a_site(gfxstack, plan):
    hosts.make(plan.host, "gfx90a")
    (plan.host / "scratch").mkdir()
    name = samples.image(gfxstack, "image", samples.programs(app="gfx90a"), labels={"gfxstack.site": "lumi"})
    assert "/scratch:/scratch" not in values(plan(image=name, engine="podman"), "-v")
    assert "pass --site" in plan.result.stderr and "NCCL_SOCKET_IFNAME=hsn" not in plan.document["argv"]
    for argv in (
        plan("--site", "lumi", image=name, engine="podman"),
        plan(image=name, engine="podman", GFXSTACK_SITE="lumi"),
    ):
        assert "/scratch:/scratch" in values(argv, "-v") and "NCCL_SOCKET_IFNAME=hsn" in argv
        assert not [word for word in argv if "GDR" in word]


def test_another_image_of_the_same_name_gets_another_kernel_cache(gfxstack, plan):
    hosts.make(plan.host, "gfx942")

    def cache_of(*flags, **programs):
        name = samples.image(gfxstack, "image", samples.programs(**programs), compress=bytes)
        return values(plan(*flags, image=name, engine="podman"), "-v")

    first = cache_of(app="gfx942")
    assert len(first) == 1 and cache_of(app="gfx942") == first != cache_of(other="gfx942")
    assert cache_of("--private", app="gfx942") == []


@pytest.mark.parametrize("engine", ["docker", "apptainer"])
@pytest.mark.parametrize("value", ["https://secret@host/a", "https://host/a?sig=secret", "ghp_secretA1B2C3"])
def test_a_secret_stays_off_the_command_line_whatever_its_name(plan, engine, value):
    hosts.make(plan.host, "gfx942")
    plan("--env", f"PLAIN={value}", engine=engine)
    assert "secret" not in json.dumps([plan.document["argv"], plan.document["environment"]])
    assert plan.document["secrets"][0].endswith("PLAIN")


def test_podman_is_kept_from_passing_on_a_proxys_login(plan):
    hosts.make(plan.host, "gfx942")
    assert "--http-proxy=false" in plan(engine="podman", https_proxy="http://me:secret@127.0.0.1:1")
    assert "--http-proxy=false" not in plan(engine="podman", https_proxy="http://127.0.0.1:1")
