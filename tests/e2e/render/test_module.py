"""gfxstack render --module, under real Lmod and Apptainer."""

import json
import os
import shlex
import shutil
import subprocess
from pathlib import Path

import pytest
from packages import with_apptainer
from specs import build, write_prebuilt_spec, write_spec

LMOD = Path("/usr/share/lmod/lmod/init/bash")
AWKWARD = """a  b'c"d $HOME `id` $(id) \\n * ]] ; é!"""
ARGUMENTS = ["", "two  words", "*", "$HOME", "it's", '"', "--help", "line\nbreak"]


@pytest.fixture
def shell(tmp_path):
    """Runs a script in a bash that has Lmod and the modules of tmp_path/modules, and returns its output."""
    if not LMOD.exists():
        pytest.skip("Lmod is not installed")

    def run(script, **variables):
        environment = {"PATH": os.environ["PATH"], "HOME": str(tmp_path), "USER": "ada", **variables}
        script = f". {LMOD}\nmodule use {tmp_path}/modules\n{script}"
        result = subprocess.run(["bash", "-c", script], env=environment, cwd=tmp_path, capture_output=True, text=True)
        assert result.returncode == 0, result.stderr
        return result.stdout

    return run


def write_site(folder, binds=(), **variables):
    (folder / "data").mkdir(exist_ok=True)
    lines = [f"binds = {json.dumps([str(bind) for bind in binds])}"]
    lines += [f"variables.{name} = {json.dumps(value)}" for name, value in variables.items()]
    (folder / "data/sites.toml").write_text("[here]\n" + "\n".join(lines))
    return "--data-dir", "data", "--site", "here"


def render(gfxstack, *arguments):
    return gfxstack("render", "--module", "lmod", *arguments)


def install(gfxstack, form, *arguments):
    """As the module app/1, with wrappers of that form."""
    if form == "programs":
        return render(gfxstack, *arguments, "--module-name", "app/1", "--output", "modules")
    (gfxstack.folder / "modules/app").mkdir(parents=True, exist_ok=True)
    return (gfxstack.folder / "modules/app/1.lua").write_text(render(gfxstack, *arguments).stdout)


def echoing_runtime(folder, name):
    """A PATH on which that runtime prints its arguments."""
    (folder / "bin").mkdir()
    (folder / "bin" / name).write_text("#!/bin/sh\nprintf '%s\\0' \"$@\"\nexit 7\n")
    (folder / "bin" / name).chmod(0o755)
    return f"{folder}/bin:/usr/bin:/bin"


@pytest.mark.slow
def test_a_built_sif_runs_through_its_module(gfxstack, tmp_path, buildah, base_image, shell):
    write_prebuilt_spec(tmp_path, base_image(buildah, "debian"), "module.commands = ['dash']\nimage.env.CACHE = '/own'")
    environment = with_apptainer(tmp_path)
    build(gfxstack, buildah, "--output", "test.sif", env=environment)
    for name in ("site", "own"):
        (tmp_path / name).mkdir()
        (tmp_path / name / "file").write_text(f"{name}\n")
    site = write_site(tmp_path, [f"{tmp_path}/site:/mnt:ro", "/no/such/folder"], CACHE="/tmp/{user}-$HOME,`id`")
    environment |= {"SINGULARITY_BIND": f"{tmp_path}/own:/srv", "APPTAINER_USERNS": "1"}
    inside = 'cat /mnt/file /srv/file; ls /usr/local/lib/libops.so; printf "%s|" "$CACHE" "$@"; exit 9'
    expected = "site\nown\n/usr/local/lib/libops.so\n" + "|".join(["/tmp/ada-$HOME,`id`", *ARGUMENTS, "9\n"])
    command = shlex.join(["dash", "-c", inside, "name", *ARGUMENTS])

    # srun, like env, starts a program and knows no shell function.
    usage = render(gfxstack, *site, "--output", "modules").stdout
    assert shell(f"{usage}env {command}; echo $?", **environment) == expected
    install(gfxstack, "functions", *site)
    assert shell(f"module load app; {command}; echo $?", **environment) == expected
    for module in ("test", "app"):
        script = f"module load {module}; export -f dash; echo 'type -p dash; cat /mnt/file' | start-shell"
        assert shell(script, **environment) == "/usr/bin/dash\nsite\n"


@pytest.mark.parametrize(("form", "runtime"), [("programs", "singularity"), ("functions", "apptainer")])
def test_text_stays_text(gfxstack, tmp_path, shell, form, runtime):
    if runtime == "singularity" and shutil.which("apptainer", path="/usr/bin"):
        runtime = "apptainer"
    (tmp_path / AWKWARD).mkdir()
    image = tmp_path / AWKWARD / "a.sif"
    site = write_site(tmp_path, [tmp_path / AWKWARD], NOTE=AWKWARD + "{user}")
    install(gfxstack, form, "--image", image, "--command", "python3.12", *site)
    script = f"""module load app; printf '%s\\0' "$SIF" "$NOTE" "$APPTAINER_BIND"
        python3.12 {shlex.join(ARGUMENTS)}; echo $?"""
    said = shell(script, PATH=echoing_runtime(tmp_path, runtime)).split("\0")
    assert said[:3] == [str(image), AWKWARD + "ada", str(image.parent)]
    assert said[3:] == ["exec", str(image), "python3.12", *ARGUMENTS, "7\n"]


@pytest.mark.parametrize("form", ["programs", "functions"])
@pytest.mark.parametrize(
    ("own", "kept"),
    [
        ({}, ""),
        ({"SINGULARITY_BIND": "/a:/b:ro,/c", "NOTE": "mine", "SIF": "mine"}, "/a:/b:ro,/c,"),
        ({"SINGULARITY_BIND": "/a", "APPTAINER_BIND": "/b"}, "/b,/a,"),
        ({"SINGULARITY_BIND": "/a", "APPTAINER_BIND": "/a"}, "/a,"),
    ],
)
def test_binds_join_the_users_and_unloading_restores_all(gfxstack, tmp_path, shell, form, own, kept):
    (tmp_path / "link").symlink_to("/usr")
    (tmp_path / "dangling").symlink_to("/absent")
    binds = ["/usr:/u:ro", "/absent", "/etc/passwd", tmp_path / "link", tmp_path / "dangling"]
    install(gfxstack, form, "--image", "a.sif", *write_site(tmp_path, binds, NOTE="site"))
    show = 'echo "${APPTAINER_BIND-unset} ${SINGULARITY_BIND-unset} ${NOTE-unset} ${SIF-unset} $(type -t start-shell)"'
    before, loaded, after = shell(f"{show}; module load app; {show}; module unload app; {show}", **own).splitlines()
    expected = f"{kept}/usr:/u:ro,/etc/passwd,{tmp_path}/link"
    assert loaded.split()[:4] == [expected, expected, "site", f"{tmp_path}/a.sif"]
    assert loaded.split()[4] == {"programs": "file", "functions": "function"}[form]
    assert after == before


def test_the_spec_names_the_module_its_site_and_its_commands(gfxstack, tmp_path, shell):
    write_spec(tmp_path / "stack", "site = 'lumi'\nmodule.commands = ['python']\n[variants.small]")
    result = render(gfxstack, "stack", "--variant", "small", "--command", "pip", "--output", "elsewhere")
    assert f"there is no {tmp_path}/stack/test-small.sif yet" in result.stderr
    (tmp_path / "elsewhere").rename(tmp_path / "modules")
    script = "module load test/small; echo $NCCL_SOCKET_IFNAME $MIOPEN_USER_DB_PATH; type -p python pip"
    programs = tmp_path / "modules/test/.small-bin"
    assert shell(script).split() == ["hsn", "/tmp/ada-miopen-cache", f"{programs}/python", f"{programs}/pip"]
    assert shell("module --terse --show_hidden avail test 2>&1").split()[1:] == ["test/small"]


def test_rendering_again_replaces_only_its_own_files(gfxstack, tmp_path):
    image = ["--image", "docker://127.0.0.1:1/team/app:2.7", "--output", "modules"]
    render(gfxstack, *image, "--command", "old")
    programs = tmp_path / "modules/app/.2.7-bin"
    (programs / "mine").write_text("mine")
    render(gfxstack, *image, "--command", "new")
    assert sorted(os.listdir(programs)) == ["mine", "new", "start-shell"]
    assert " docker://127.0.0.1:1/team/app:2.7 new " in (programs / "new").read_text()
    (tmp_path / "modules/app/2.7.lua").write_text("mine")
    assert "gfxstack did not write it" in gfxstack.refusal("render", "--module", "lmod", *image)
    assert (tmp_path / "modules/app/2.7.lua").read_text() == "mine"


@pytest.mark.parametrize(
    ("arguments", "complaint"),
    [
        ("--site lumi", "--site needs --module lmod"),
        ("--module lmod", "gfxstack.toml:5: module.commands"),
        ("--module lmod --image a.sif --site lumo", "unknown site 'lumo'"),
        ("--module lmod --image a.sif --command a;b", "--command cannot be"),
        ("--module lmod --image a.sif --command apptainer", "--command cannot be"),
        ("--module lmod --image a.sif --gpu gfx942", "has no effect"),
        ("--module lmod a.sif", "write --image a.sif"),
        ("--module lmod --image a.sif --data-dir data --site typo", "typo.bind: a site has no such key"),
        ("--module lmod --image app:1", "is not a SIF"),
        ("--module lmod --image a.sif --module-name ../a --output modules", "cannot name a module"),
        ("--module lmod --image a.sif --data-dir data --site here", "sites.toml: here.binds: '/a,/b' is not a bind"),
    ],
)
def test_what_is_refused(gfxstack, tmp_path, arguments, complaint):
    write_spec(tmp_path, "module.commands = ['/bin/sh']")
    write_site(tmp_path, ["/a,/b"])
    with (tmp_path / "data/sites.toml").open("a") as sites:
        sites.write("\n[typo]\nbind = []")
    assert complaint in gfxstack.refusal("render", *arguments.split())
    assert not (tmp_path / "modules").exists()


@pytest.mark.parametrize("form", ["programs", "functions"])
def test_slurms_second_mask_is_undone(gfxstack, tmp_path, shell, form):
    install(gfxstack, form, "--image", "a.sif", "--command", "python")
    path = echoing_runtime(tmp_path, "apptainer")
    (tmp_path / "bin/apptainer").write_text('#!/bin/sh\necho "${CUDA_VISIBLE_DEVICES-unset}"')
    for job, mask, inside in [("1", "2,3", "unset"), ("1", "0", "0"), ("", "2,3", "2,3")]:
        masks = {"SLURM_JOB_ID": job, "ROCR_VISIBLE_DEVICES": "2,3", "CUDA_VISIBLE_DEVICES": mask}
        assert shell("module load app; python", PATH=path, **masks) == f"{inside}\n"


@pytest.mark.parametrize("form", ["programs", "functions"])
def test_rocrs_mask_never_comes_alone_since_ray_refuses_that(gfxstack, tmp_path, shell, form):
    install(gfxstack, form, "--image", "a.sif", "--command", "python")
    path = echoing_runtime(tmp_path, "apptainer")
    (tmp_path / "bin/apptainer").write_text('#!/bin/sh\necho "${HIP_VISIBLE_DEVICES-unset}"')
    for masks, inside in [
        ({"ROCR_VISIBLE_DEVICES": "2,3"}, "0,1"),
        ({"ROCR_VISIBLE_DEVICES": "2,3", "HIP_VISIBLE_DEVICES": "1"}, "1"),
        ({}, "unset"),
    ]:
        assert shell("module load app; python", PATH=path, **masks) == f"{inside}\n"
