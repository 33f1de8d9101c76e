"""Tiny projects with the layouts of those that the reference stacks build.

One that has GPU code compiles a real kernel, and learns its targets only as the real project does. The variables here
come from those projects, not from the catalogue, so that the two are compared.
"""

from dataclasses import dataclass, field

import stacks
from git_repositories import python_project
from specs import KERNEL

VERSION = "1.2.3"

COMPILE = """#!/bin/sh
# usage: compile OUTPUT FLAG...
output=$1
shift
case $* in *--offload-arch*) ;; *) set -- --offload-arch=gfx906 "$@" ;; esac
case $output in *.so*) set -- -shared -fPIC "-Wl,-soname,${output##*/}" "$@" ;; esac
mkdir -p "$(dirname "$output")"
exec env -u HCC_AMDGPU_TARGET hipcc "$(dirname "$0")/kernel.hip" -o "$output" "$@"
"""
COMMON = {"compile": COMPILE, "kernel.hip": KERNEL, "host.c": "int main(void) { return 0; }\n"}

# Both a script and a build backend, without setuptools. As in torch, a target among the flags overrules the variable.
SETUP = """\
PROJECT = dict(version="@VERSION@", **@PROJECT@)
FLAGS = [
    "-O1",
@FLAG@
]

import base64, hashlib, os, subprocess, sys, zipfile
from pathlib import Path

VERSION = os.environ.get(PROJECT["version_variable"], PROJECT["version"])


def compile_kernel():
    missing = [name for name in PROJECT["must_be_set"] if not os.environ.get(name)]
    assert not missing, missing
    if PROJECT["extends_torch"]:
        import torch
    if PROJECT["variable"]:
        listed = os.environ[PROJECT["variable"]].split(PROJECT["separator"])
        targets = [] if "--offload-arch" in str(FLAGS) else ["--offload-arch=" + gpu for gpu in listed]
        subprocess.run(["./compile", PROJECT["module"] + "/" + PROJECT["library"], *FLAGS, *targets], check=True)


def pack(folder, files):
    stem = PROJECT["name"].replace("-", "_") + "-" + VERSION
    fields = ["Metadata-Version: 2.1", "Name: " + PROJECT["name"], "Version: " + VERSION]
    fields += ["Requires-Dist: " + each for each in PROJECT["requires"]]
    files[stem + ".dist-info/METADATA"] = "\\n".join([*fields, ""]).encode()
    files[stem + ".dist-info/WHEEL"] = b"Wheel-Version: 1.0\\nRoot-Is-Purelib: false\\nTag: py3-none-linux_x86_64\\n"
    record = stem + ".dist-info/RECORD"
    digest = lambda data: base64.urlsafe_b64encode(hashlib.sha256(data).digest()).decode().rstrip("=")
    rows = "".join(f"{path},sha256={digest(data)},{len(data)}\\n" for path, data in files.items())
    path = Path(folder, stem + "-py3-none-linux_x86_64.whl")
    path.parent.mkdir(exist_ok=True)
    with zipfile.ZipFile(path, "w") as archive:
        for name, data in {**files, record: rows + record + ",,\\n"}.items():
            archive.writestr(zipfile.ZipInfo(name), data)
    return path.name


def build_wheel(wheel_directory, config_settings=None, metadata_directory=None):
    compile_kernel()
    paths = [path for path in Path(PROJECT["module"]).rglob("*") if path.is_file()]
    return pack(wheel_directory, {str(path): path.read_bytes() for path in paths})


def build_editable(wheel_directory, config_settings=None, metadata_directory=None):
    compile_kernel()
    return pack(wheel_directory, {PROJECT["module"] + ".pth": bytes(Path.cwd())})


if __name__ == "__main__":
    assert sys.argv[1] == "bdist_wheel"
    build_wheel(sys.argv[sys.argv.index("-d") + 1] if "-d" in sys.argv else "dist")
"""
PYPROJECT = '[build-system]\nrequires = []\nbuild-backend = "setup"\nbackend-path = ["."]\n'
TORCH_FILES = {
    "torch/__init__.py": "",
    "torch/version.py": "cuda: str = None\nhip: str = '5.7.31921'\n",
}


@dataclass
class Wheel:
    """A Python project. `flag` is a line of its compiler's flags."""

    name: str
    module: str
    variable: str = ""
    separator: str = ";"
    version_variable: str = "NOT_READ"
    must_be_set: tuple = ()
    extends_torch: bool = True
    library: str = "_C.so"
    flag: str = ""
    files: dict = field(default_factory=dict)

    def tree(self, requires):
        facts = {key: value for key, value in vars(self).items() if key not in ("flag", "files")}
        setup = SETUP.replace("@VERSION@", VERSION).replace("@PROJECT@", repr(facts | {"requires": requires}))
        return {
            "setup.py": setup.replace("@FLAG@", self.flag),
            "pyproject.toml": PYPROJECT,
            "version.txt": VERSION + "\n",
            f"{self.module}/__init__.py": f'__version__ = "{VERSION}"\n',
            **self.files,
        }


WHEELS = {
    "pytorch": Wheel(
        "torch",
        "torch",
        "PYTORCH_ROCM_ARCH",
        version_variable="PYTORCH_BUILD_VERSION",
        must_be_set=("USE_ROCM",),
        extends_torch=False,
        library="lib/libtorch_hip.so",
        files={"tools/amd_build/build_amd.py": "", **TORCH_FILES},
    ),
    "vision": Wheel("torchvision", "torchvision", "PYTORCH_ROCM_ARCH", ";", "BUILD_VERSION", ("FORCE_CUDA",)),
    "audio": Wheel("torchaudio", "torchaudio", version_variable="BUILD_VERSION"),
    "text": Wheel("torchtext", "torchtext", version_variable="BUILD_VERSION"),
    "data": Wheel("torchdata", "torchdata", version_variable="BUILD_VERSION"),
    "apex": Wheel("apex", "apex", "PYTORCH_ROCM_ARCH", ";", "BUILD_VERSION"),
    "flash-attention": Wheel("flash_attn", "flash_attn", "GPU_ARCHS", must_be_set=("BUILD_TARGET",)),
    "aiter": Wheel("amd-aiter", "aiter", "GPU_ARCHS", ";", "SETUPTOOLS_SCM_PRETEND_VERSION"),
    "transformerengine": Wheel(
        "transformer_engine",
        "transformer_engine",
        "NVTE_ROCM_ARCH",
        must_be_set=("NVTE_FRAMEWORK",),
        files={"build_tools/VERSION.txt": VERSION + "\n", "transformer_engine/pytorch.py": "import torch\n"},
    ),
    "primus-turbo": Wheel("primus-turbo", "primus_turbo", "GPU_ARCHS", must_be_set=("ROCSHMEM_HOME", "MPI_HOME")),
    "fbgemm": Wheel("fbgemm_gpu", "fbgemm_gpu", "PYTORCH_ROCM_ARCH", ";", "BUILD_VERSION", ("BUILD_ROCM_VERSION",)),
    "causal-conv1d": Wheel(
        "causal_conv1d", "causal_conv1d", "HIP_ARCHITECTURES", ",", must_be_set=("CAUSAL_CONV1D_FORCE_BUILD",)
    ),
    "mamba": Wheel("mamba_ssm", "mamba_ssm", "HIP_ARCHITECTURES", ",", must_be_set=("MAMBA_FORCE_BUILD",)),
    "grouped_gemm": Wheel("grouped_gemm", "grouped_gemm", "PYTORCH_ROCM_ARCH", flag='    "--offload-arch=gfx942",'),
    "torchao": Wheel("torchao", "torchao", files={"torchao/float8/config.py": "pad_inner_dim: bool = False\n"}),
    "torchtune": Wheel(
        "torchtune",
        "torchtune",
        version_variable="BUILD_VERSION",
        extends_torch=False,
        files={"torchtune/modules/moe/utils.py": "use_grouped_mm = True\n"},
    ),
}


def cmake(output, rest=""):
    """It compiles `output` for the list in GPU_TARGETS. With no language, it ignores which compiler is named."""
    return f"""cmake_minimum_required(VERSION 3.16)
project(stand_in NONE)
foreach(gpu IN LISTS GPU_TARGETS)
  list(APPEND flags --offload-arch=${{gpu}})
endforeach()
set(output ${{CMAKE_BINARY_DIR}}/{output})
add_custom_target(kernel ALL COMMAND ${{CMAKE_SOURCE_DIR}}/compile ${{output}} ${{flags}} VERBATIM)
{rest}
"""


def cmake_library(name, rest=""):
    return {"CMakeLists.txt": cmake(name, f"install(FILES ${{output}} DESTINATION lib)\n{rest}")}


def configured(installed, link="", script="configure"):
    """A project with no GPU code. It installs one file, and the arguments of its configure beside that."""
    configure = '#!/bin/sh\nfor a; do case $a in --prefix=*) echo "${a#--}";; esac; done >config.mk; echo "$@" >args\n'
    made = "#!/bin/sh\ncp configure.in configure\n"
    kind = "-shared" if ".so" in installed else ""
    makefile = f"include config.mk\nmade:\n\t$(CC) {kind} host.c -o made {link}\n"
    makefile += f"install: made\n\tinstall -D made $(prefix)/{installed}\n\tcp args $(prefix)/{installed}.args\n"
    scripts = {"configure": configure} if script == "configure" else {"configure.in": configure, script: made}
    return {"Makefile": makefile, **scripts}


def hipblaslt(gpus, in_monorepo):
    kernel_data = "install(DIRECTORY ${gpu}/ DESTINATION lib/hipblaslt/library)"
    files = cmake_library("libhipblaslt.so.0", f"foreach(gpu IN LISTS GPU_TARGETS)\n{kernel_data}\nendforeach()")
    for gpu in gpus:
        files |= stacks.tensile(gpu, gpu)
    if not in_monorepo:
        return files | {
            "deps/CMakeLists.txt": 'cmake_minimum_required(VERSION 3.16)\nproject(d NONE)\ninstall(CODE "")'
        }
    files["CMakeLists.txt"] += 'option(HIPBLASLT_ENABLE_CLIENT "" ON)\n'
    return {f"projects/hipblaslt/{path}": content for path, content in (COMMON | files).items()}


def superbench():
    """Its micro-benchmarks are CMake projects that find HIP, whose package reads AMDGPU_TARGETS."""
    project = "cmake_minimum_required(VERSION 3.21)\nproject(gpu_copy CXX)\nfind_package(hip REQUIRED)\n"
    project += (
        "add_executable(gpu_copy kernel.cpp)\ntarget_link_libraries(gpu_copy hip::device)\ninstall(TARGETS gpu_copy)"
    )
    folder = "superbench/benchmarks/micro_benchmarks/gpu_copy"
    steps = [
        "test -x $(MPI_HOME)/bin/mpirun",
        f"cmake -S {folder} -B {folder}/build -DCMAKE_INSTALL_PREFIX=$(SB_MICRO_PATH)",
        f"$(MAKE) -C {folder}/build install",
    ]
    patch = "--- a/state\n+++ b/state\n@@ -1 +1 @@\n-upstream\n+patched\n"
    return python_project("superbench", VERSION, extras={"amdworker": ["torch", "amdsmi"]}) | {
        "Makefile": "cppbuild:\n" + "".join(f"\t{step}\n" for step in steps),
        f"{folder}/CMakeLists.txt": project,
        f"{folder}/kernel.cpp": KERNEL,
        "third_party/cutlass/README": "",
        "third_party/Megatron/Megatron-DeepSpeed/state": "upstream\n",
        "third_party/Megatron/megatron_deepspeed_rocm6.patch": patch,
    }


FOR_MAKE = "$(addprefix --offload-arch=,$(GPU_TARGETS))"
LINK_MPI = "$(if $(wildcard $(MPI_HOME)/lib/libmpi.so),-Wl$(comma)--no-as-needed -L$(MPI_HOME)/lib -lmpi)"
OTHERS = {
    "rccl": cmake_library("librccl.so.1", 'file(WRITE ${CMAKE_BINARY_DIR}/hipify/net.cc "")'),
    "rocshmem": cmake_library("librocshmem.so"),
    "rocblas": {"CMakeLists.txt": cmake("clients/staging/rocblas-bench"), "toolchain-linux.cmake": ""},
    "rccl-tests": {
        "Makefile": f"comma := ,\nall:\n\ttest -d $(MPI_HOME)\n"
        f"\t./compile build/all_reduce_perf {FOR_MAKE} {LINK_MPI}\n"
    },
    "magma": {
        "make.inc-examples/make.inc.hip-gcc-mkl": "",
        "make.gen.hipMAGMA": "all:\n",
        "include/magma.h": "",
        "Makefile": "lib/libmagma.so:\n\t./compile $@ $(addprefix --offload-arch=,$(GPU_TARGET))\n",
    },
    "amd-anp": {
        "Makefile": "all:\n\ttest -e $(RCCL_BUILD)/hipify/net.cc\n\tmkdir build\n"
        "\tgcc -shared host.c -o build/librccl-anp.so\n"
    },
    "rocm_smi_lib": {
        "CMakeLists.txt": "cmake_minimum_required(VERSION 3.16)\nproject(smi C)\nforeach(name rocm_smi64 oam)\n"
        "add_library(${name} SHARED host.c)\nset_target_properties(${name} PROPERTIES SOVERSION 1)\n"
        "install(TARGETS ${name} DESTINATION lib)\nendforeach()\n",
        "rocm_smi/CMakeLists.txt": "",
        "oam/CMakeLists.txt": "",
    },
    "aws-ofi-rccl": configured(
        "lib/librccl-net.so", "-Wl,--no-as-needed -L/opt/cray/libfabric/1.15.2.0/lib64 -lfabric", "autogen.sh"
    ),
    "ucx": configured("lib/ucx/libuct_rocm.so"),
    "openmpi": configured("bin/mpirun", script="autogen.pl"),
    "fio": configured("bin/fio"),
    "perftest": configured("bin/ib_write_bw", script="autogen.sh"),
    "docker-cli": {"docker": "#!/bin/sh\n", "dockerd": "#!/bin/sh\n"},
    "intel-mlc": {"Linux/mlc": "#!/bin/sh\n", "Windows/mlc.exe": ""},
    "bus-bandwidth": {"hipBusBandwidth.cpp": KERNEL},
    "micro-benchmarks": superbench(),
    "primus": {"third_party/Megatron-LM/setup.py": "open('helpers_cpp.py', 'w').close()\n"},
    "submission": {
        "run_and_time.sh": "#!/bin/sh\n",
        "precompile_aiter.py": "import os, subprocess, aiter\n"
        "targets = ['--offload-arch=' + gpu for gpu in os.environ['GPU_ARCHS'].split(';')]\n"
        "subprocess.run(['./compile', 'aiter/jit/module_rope.so', *targets], check=True)\n",
    },
    "flux": {"README.md": ""},
    "dlrm": {"README.md": ""},
}


def tree(name, component, gpus):
    """The files for a component, which has the catalogue's keys and the spec's."""
    if name in WHEELS:
        files = WHEELS[name].tree(component.get("metadata", {}).get("requires", []))
    elif name == "hipblaslt":
        files = hipblaslt(gpus, component["git"].endswith("rocm-libraries"))
    else:
        files = OTHERS[name]
    folder = component["subdirectory"] + "/" if "subdirectory" in component else ""
    return {folder + path: content for path, content in (COMMON | files).items()}
