"""What the dynamic loader would make of the GPU stack."""

from pathlib import Path

import images
import pytest
from program import tool
from reports import only, problems
from stacks import SITE, base, elf, rpath, runpath, torch, wheel

LIB = "usr/lib/x86_64-linux-gnu"


def app(*needs, flags=()):
    return base() | {"opt/app/bin/run": elf(needs=["libc.so.6", *needs], gpus=["gfx942"], flags=flags, program=True)}


def test_absent_off_the_path_and_another_major_are_told_apart(judge):
    start = "error[library-not-found]: /opt/app/bin/run needs libhipblas.so.3, which "
    files = app("libhipblas.so.3")
    assert judge(files) == [start + "is not there"]
    assert judge(files | {f"{LIB}/libhipblas.so.2": elf("libhipblas.so.2")}) == [
        start + "is there only as libhipblas.so.2"
    ]
    files["opt/rocm/lib/libhipblas.so.3"] = elf("libhipblas.so.3")
    assert judge(files) == [start + "is in /opt/rocm/lib, where the loader does not look"]
    assert judge(files, env={"LD_LIBRARY_PATH": "/opt/rocm/lib"}) == []
    assert judge(files, "--env", "LD_LIBRARY_PATH=/elsewhere", env={"LD_LIBRARY_PATH": "/opt/rocm/lib"}) != []


@pytest.mark.parametrize("cache_format", ["new", "compat"])
def test_the_cache_that_ldconfig_wrote_is_followed(gfxstack, tmp_path, cache_format):
    files = app("libhipblas.so.3") | {"opt/rocm/lib/libhipblas.so.3": elf("libhipblas.so.3")}
    root = images.write_tree(tmp_path / "root", files | {"etc/ld.so.conf": b"/opt/rocm/lib\n"})
    assert problems(gfxstack.check(root, status=1)) == ["library-not-found"]
    tool("/sbin/ldconfig", "-r", root, "-c", cache_format)
    assert problems(gfxstack.check(root)) == []


def test_the_loader_itself_need_not_be_on_the_search_path(judge):
    loader, libc = "lib64/ld-linux-x86-64.so.2", f"{LIB}/libc.so.6"
    files = {name: Path("/", name).read_bytes() for name in (loader, libc)}
    files[f"{LIB}/libops.so"] = elf("libops.so", ["libc.so.6"], ["gfx942"])
    assert judge(files) == []
    del files[loader]
    assert judge(files) == [f"error[library-not-found]: /{libc} needs ld-linux-x86-64.so.2, which is not there"]


def test_an_rpath_is_handed_down_and_a_runpath_is_not(judge):
    chain = {"opt/app/lib/liba.so": elf("liba.so", ["libb.so"]), "opt/app/lib/libb.so": elf("libb.so")}
    assert judge(app("liba.so", flags=rpath("$ORIGIN/../lib")) | chain) == []
    (problem,) = judge(app("liba.so", flags=runpath("${ORIGIN}/../lib")) | chain)
    assert "/opt/app/lib/liba.so needs libb.so" in problem


@pytest.mark.parametrize(("path", "workdir"), [("lib", "/opt/app"), (".", "/opt/app/lib"), ("/a:", "/opt/app/lib")])
def test_a_relative_search_path_starts_from_the_working_folder(judge, path, workdir):
    library = {"opt/app/lib/liba.so": elf("liba.so")}
    for flags, env in [(runpath(path), {}), ((), {"LD_LIBRARY_PATH": path})]:
        files = app("liba.so", flags=flags) | library
        assert not [problem for problem in judge(files, env=env, workdir=workdir) if problem.startswith("error")]
        assert "error[library-not-found]" in "".join(judge(files, env=env, workdir="/opt"))


def test_only_the_gpu_stack_is_judged_and_plug_ins_are_optional(judge):
    files = app() | {"usr/bin/editor": elf(needs=["libgtk.so.4"], program=True)}
    assert judge(files) == []
    files[f"{LIB}/ucx/libuct_rocm.so"] = elf(needs=["libhsa-runtime64.so.1"])
    (problem,) = judge(files)
    assert problem.startswith("warning[library-not-found]")
    assert problem.endswith("this affects only sending GPU memory directly between processes")


def test_what_the_host_mounts_can_be_declared(judge):
    files = app("libfabric.so.1")
    assert judge(files)[0].startswith("warning[library-not-found]")
    assert "--site" in only(judge.report, "library-not-found")["help"]
    assert judge(files, "--site", "LUMI") == []
    assert judge(files, labels={"gfxstack.provided": "/usr/lib64/libfabric.so.1"}) == []
    cray = {"LD_LIBRARY_PATH": "/opt/cray/pe/lib64"}
    assert judge(app("libsci.so.5"), labels={"gfxstack.site": "lumi"}, env=cray) == []
    assert judge(app("libhipblas.so.3"), labels={"gfxstack.site": "lumi"}, env=cray) != []


def test_bad_options_are_refused(gfxstack):
    assert gfxstack.refusal("check", ".", "--site", "lumo").startswith("error: unknown site 'lumo'")
    assert gfxstack.refusal("check", ".", "--env", "A") == "error: --env needs NAME=VALUE, not 'A'\n"


def extension(**options):
    return wheel("ops", "1.0", {"ops/_C.cpython-312-x86_64-linux-gnu.so": elf(gpus=["gfx942"], **options)})


def test_an_extension_gets_torchs_libraries_from_the_process(judge):
    assert judge(base() | torch() | extension(needs=["libc10.so", "libamdhip64.so"])) == []


def test_a_wheel_is_judged_by_what_it_promises(gfxstack, tmp_path):
    for needed, expected in [("libamdhip64.so.7", []), ("libgomp-a34b3233.so.1", ["library-not-found"])]:
        files = wheel("ops", "1.0", {"ops/_C.so": elf(needs=["libc10.so", needed], gpus=["gfx942"])}, site=".")
        (tmp_path / "ops.tar").write_bytes(images.tar(files))
        assert problems(gfxstack.check("ops.tar", "--gpu", "gfx942", status=None)) == expected


@pytest.mark.parametrize("needed", ["libamdhip64.so.6", f"/{LIB}/libamdhip64.so.6"])
def test_two_copies_in_one_process(judge, needed):
    files = base() | torch() | {f"{LIB}/libamdhip64.so.6": elf("libamdhip64.so.6")}
    assert judge(files) == []
    (problem,) = judge(files | extension(needs=[needed]))
    assert problem.startswith("error[two-rocm-copies]: one process would load two copies of libamdhip64: ")
    assert f"/{SITE}/torch/lib/libamdhip64.so " in problem and f"/{SITE}/ops/_C." in problem


def test_the_library_path_beats_a_wheels_runpath_but_not_its_rpath(judge):
    system, env = base() | {"opt/rocm/lib/libamdhip64.so": elf("libamdhip64.so")}, {"LD_LIBRARY_PATH": "/opt/rocm/lib"}
    assert judge(system | torch(paths=rpath), env=env) == []
    (problem,) = judge(system | torch(paths=runpath), env=env)
    assert problem.startswith("error[two-rocm-copies]: LD_LIBRARY_PATH gives /opt/rocm/lib/libamdhip64.so in place")


def test_condas_older_libstdcxx_comes_first(judge):
    def libstdcxx(*minors):
        return elf("libstdc++.so.6", versions=[f"GLIBCXX_3.4.{minor}" for minor in minors])

    files = base() | extension(needs=[("libstdc++.so.6", "GLIBCXX_3.4.30")])
    files[f"{LIB}/libstdc++.so.6"] = libstdcxx(9, 29, 30)
    files["opt/venv/bin/python3.12"] = elf(flags=rpath("$ORIGIN/../lib"), program=True)
    assert judge(files) == []
    (problem,) = judge(files | {"opt/venv/lib/libstdc++.so.6": libstdcxx(9, 29)})
    assert problem.endswith(
        "GLIBCXX_3.4.30, but the /opt/venv/lib/libstdc++.so.6 that would be loaded ends at GLIBCXX_3.4.29"
    )
    assert f"/{LIB}/libstdc++.so.6 has the version" in only(judge.report, "symbol-version")["help"]


def test_a_newer_glibc_is_needed(judge):
    assert "needs version GLIBC_2.38" in judge(base("2.35") | extension(needs=[("libc.so.6", "GLIBC_2.38")]))[0]


@pytest.mark.parametrize("header", ["executable", "absent"])
def test_an_executable_stack_fails_from_glibc_2_41(judge, header):
    library = elf(gpus=["gfx942"], flags=["-z", "execstack"])
    if header == "absent":
        library = library.replace(b"\x51\xe5\x74\x64\7\0\0\0", bytes(8), 1)
    files = wheel("ops", "1.0", {"ops/_C.so": library})
    assert judge(base("2.39") | files) == []
    assert judge(base("2.41") | files)[0].startswith(f"error[executable-stack]: /{SITE}/ops/_C.so asks")
    assert judge(base("2.41") | files, env={"GLIBC_TUNABLES": "glibc.rtld.execstack=2"}) == []


def test_an_extension_built_against_another_torch(judge):
    assert judge(base() | torch() | extension(needs=["libc10.so"], uses=["_ZN3c106Device3newEv"])) == []
    (problem,) = judge(base() | torch() | extension(needs=["libc10.so"], uses=["_ZN3c106Device3oldEv"]))
    assert problem.endswith("that torch 2.9.1+rocm6.4 does not have, such as _ZN3c106Device3oldEv (c10::Device::old)")


def test_an_amdsmi_newer_than_its_library(judge):
    wrapper = "".join(f"amdsmi_{name} = _libraries['libamd_smi.so'].amdsmi_{name}\n" for name in ("init", "get_power"))
    files = app() | wheel("amdsmi", "26", {"amdsmi/amdsmi_wrapper.py": wrapper.encode()})
    path = "opt/rocm/lib/libamd_smi.so"
    assert judge(files | {path: elf(defines=["amdsmi_init", "amdsmi_get_power"])}) == []
    assert judge(files | {path: elf(defines=["amdsmi_init"])}) == [
        f"error[undefined-symbol]: the amdsmi package is newer than /{path}, which lacks amdsmi_get_power"
    ]
