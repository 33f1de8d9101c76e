"""Every form of device code, read at random as a lone file and in one pass from a layer."""

import struct

import hip
import images
import pytest
from kpacks import kpack_archive, kpack_library
from program import tool
from reports import binaries, only, problems, verdicts

TARGETS = ["gfx1100", "gfx90a:xnack+", "gfx90a:xnack-", "gfx942"]
MEGABYTES = 'const char ballast[3 << 20] = {1}; __asm__(".text; .fill 3 << 20, 1, 0x90");'


@pytest.fixture
def read(gfxstack, tmp_path):
    """Gives the bundle count and the targets of a file, which must be the same both ways."""

    def read_both_ways(content, twice=0):
        (tmp_path / "file").write_bytes(content)
        lone = gfxstack.check("file")["binaries"]
        streamed = gfxstack.check(images.layout(tmp_path / "image", {"file": content}).path)
        assert [{**binary, "path": "file"} for binary in streamed["binaries"]] == lone
        assert streamed["scan"]["files_read_twice"] == twice
        return (lone[0]["bundles"], lone[0]["targets"]) if lone else None

    return read_both_ways


@pytest.mark.parametrize("linker", ["lld", "bfd", "gold"])
@pytest.mark.parametrize("flags", [["-shared"], ["-shared", "-s"], ["-pie", "-Wl,-e,0"]])
def test_plain_and_compressed_bundles_agree_with_the_bundler(read, tmp_path, linker, flags):
    objects = [
        hip.compile_hip(*TARGETS),
        hip.compile_hip("gfx1030", name="b", flags=["--offload-compress"]),
        hip.compile_hip("gfx908:sramecc+:xnack-", name="c"),
        hip.compile_c(MEGABYTES),
    ]
    count, targets = read(hip.link(*objects, flags=flags, linker=linker))
    listed = hip.bundler_targets(tmp_path / "file")
    assert (count, targets) == (len(listed), sorted(target for each in listed for target in each))
    assert (count, len(targets)) == (3, 6)


@pytest.mark.parametrize("compressed", [False, True])
def test_loose_bundle(read, tmp_path, compressed):
    assert read(hip.bundle(*TARGETS, compressed=compressed)) == (1, TARGETS)
    assert hip.bundler_targets(tmp_path / "file") == [TARGETS]


def test_every_version_and_method_in_one_section(read):
    kinds = [(version, method) for version in (1, 2, 3) for method in ("zlib", "zstd")]
    targets = ["gfx1030", "gfx1100", "gfx1200", "gfx906", "gfx908", "gfx942"]
    parts = [hip.recompressed(hip.bundle(target), *kind) for target, kind in zip(targets, kinds, strict=True)]
    section = b"".join(part + bytes(-len(part) % 16) for part in parts)
    assert read(hip.link(hip.with_sections(hip_fatbin=section), hip.compile_c(MEGABYTES))) == (6, targets)


@pytest.mark.parametrize(
    ("target", "flags"),
    [
        ("gfx1030", []),
        ("gfx900:xnack-", ["-mcode-object-version=4"]),
        ("gfx90a:sramecc-:xnack+", []),
        ("gfx11-generic", ["-mcode-object-version=6"]),
    ],
)
def test_bare_code_object(read, target, flags):
    assert read(hip.code_object(target, flags)) == (0, [target])


def test_unknown_targets_are_kept(read):
    code = bytearray(hip.code_object("gfx1030"))
    code[48] = 0xEE
    assert read(bytes(code)) == (0, ["gfx-unknown-0xee"])
    assert read(hip.bundle("gfx1030", "gfx942").replace(b"--gfx1030", b"--gfx9999")) == (1, ["gfx942", "gfx9999"])


@pytest.mark.parametrize("flags", [[], ["-fgpu-rdc"], ["-fgpu-rdc", "--offload-new-driver"]])
def test_objects_and_static_archives(read, tmp_path, flags):
    first, second = (hip.compile_hip("gfx1100", "gfx942", name=name, flags=flags) for name in "ab")
    assert read(first.read_bytes()) == (1, ["gfx1100", "gfx942"])
    tool("ar", "rc", tmp_path / "lib.a", first, hip.compile_c("int plain;"), second)
    assert read((tmp_path / "lib.a").read_bytes()) == (2, ["gfx1100", "gfx942"])


def test_linked_offload_binary(read, tmp_path):
    arguments = []
    for target in ("gfx1100", "gfx942"):
        (tmp_path / f"{target}.o").write_bytes(hip.code_object(target))
        arguments.append(f"--image=file={target}.o,triple=amdgcn-amd-amdhsa,arch={target},kind=openmp")
    tool("clang-offload-packager-19", *arguments, "-o", "packed", cwd=tmp_path)
    embedded = hip.with_sections(offloading=(tmp_path / "packed").read_bytes())
    tool("llvm-objcopy-19", "--rename-section=.offloading=.llvm.offloading", embedded, tmp_path / "renamed.o")
    tool("ld", "-shared", tmp_path / "renamed.o", hip.compile_c(MEGABYTES), "-o", tmp_path / "lib.so")
    assert read((tmp_path / "lib.so").read_bytes()) == (1, ["gfx1100", "gfx942"])


def test_spirv_serves_any_gpu_at_run_time(gfxstack, tmp_path):
    # Only the magic of the module is real: no translator to SPIR-V comes with clang.
    (tmp_path / "module").write_bytes(b"\x03\x02\x23\x07" + bytes(16))
    targets = "-targets=host-x86_64-unknown-linux,hipv4-spirv64-amd-amdhsa--amdgcnspirv"
    tool("clang-offload-bundler-19", "-type=o", targets, "-input=/dev/null", "-input=module", "-output=b", cwd=tmp_path)
    report = gfxstack.check("b", "--gpu", "gfx1201")
    assert binaries(report) == {"b": ["amdgcnspirv"]}
    assert report["matrix"][0]["by_target"] == {"gfx1201": "run-time"}


def test_cuda_code_is_named_as_such(gfxstack, tmp_path):
    (tmp_path / "k.cu").write_text("__global__ void k(float* x) { *x = 1; }")
    tool("nvcc", "-c", "k.cu", cwd=tmp_path)
    report = gfxstack.check("k.o", "--gpu", "gfx942", status=1)
    assert verdicts(report) == {"gfx942": "unknown"}
    assert "CUDA code" in only(report, "no-gpu-code")["message"]


def test_magics_outside_the_section_are_not_code(read):
    decoys = hip.with_sections(
        rodata=hip.bundle("gfx906") + bytes(7), text_a=hip.PLAIN_MAGIC + bytes(8) + b"CCOB\2\0\1\0"
    )
    assert read(hip.link(decoys, hip.compile_hip("gfx942"), hip.compile_c(MEGABYTES))) == (1, ["gfx942"])


def test_section_names_far_from_the_section_table(read):
    symbols = "".join(f"int {'x' * 300}{number};" for number in range(3000))
    debug_data = '__asm__(".section .debug_junk; .fill 5 << 20, 1, 7; .text");'
    assert read(hip.link(hip.compile_hip("gfx942"), hip.compile_c(symbols + debug_data))) == (1, ["gfx942"])


def test_no_section_table(read, tmp_path):
    (tmp_path / "lib.so").write_bytes(hip.link(hip.compile_hip("gfx942"), hip.compile_c(MEGABYTES)))
    tool("llvm-objcopy-19", "--strip-sections", tmp_path / "lib.so")
    assert read((tmp_path / "lib.so").read_bytes()) == (1, ["gfx942"])


def test_separate_debug_file_has_no_code(read, tmp_path):
    (tmp_path / "lib.so").write_bytes(hip.library("gfx942"))
    tool("objcopy", "--only-keep-debug", tmp_path / "lib.so")
    assert read((tmp_path / "lib.so").read_bytes()) is None


def test_an_odd_layout_is_read_again_and_is_unknown_in_a_pipe(gfxstack, read):
    odd = hip.link(hip.compile_hip("gfx942"), hip.compile_c(MEGABYTES + f"int {'x' * 500_000};"))
    odd = odd.replace(b".shstrtab", b".elsewher")
    assert read(odd, twice=1) == (1, ["gfx942"])
    report = gfxstack.check("-", "--gpu", "gfx942", stdin=images.tar({"lib.so": odd}), status=1)
    assert verdicts(report) == {"gfx942": "unknown"}


def damaged_libraries():
    whole = hip.library("gfx942", "gfx1100")
    start = whole.index(hip.PLAIN_MAGIC)
    squeezed = hip.library("gfx942", compressed=True)
    payload = squeezed.index(b"CCOB") + 24
    return {
        "cut": (whole[:-100], "the section table lies beyond the end of the file"),
        "magic": (whole[:start] + b"junk" + whole[start + 4 :], "expected an offload bundle"),
        "count": (whole[: start + 24] + struct.pack("<Q", 2**60) + whole[start + 32 :], "must have 1 to 1024"),
        "mislabelled": (whole.replace(b"hsa--gfx942", b"hsa--gfx906", 1), "entry for gfx906 holds code for gfx942"),
        "zstd": (squeezed[:payload] + b"junk" + squeezed[payload + 4 :], "the zstd data is damaged"),
    }


@pytest.mark.parametrize("kind", ["cut", "magic", "count", "mislabelled", "zstd"])
def test_damage_ends_a_lone_file_but_is_a_finding_in_an_image(gfxstack, tmp_path, kind):
    content, reason = damaged_libraries()[kind]
    (tmp_path / "bad.so").write_bytes(content)
    message = gfxstack.refusal("check", "bad.so")
    assert message.startswith("error: bad.so is damaged: ") and reason in message and message.count("\n") == 1

    image = images.layout(tmp_path / "image", {"opt/bad.so": content, "opt/good.so": hip.library("gfx942")})
    report = gfxstack.check(image.path, "--gpu", "gfx942", status=1)
    assert reason in only(report, "unreadable-file")["message"]
    assert (verdicts(report), binaries(report)) == ({"gfx942": "unknown"}, {"/opt/good.so": ["gfx942"]})


@pytest.mark.parametrize("compressed", [False, True])
def test_deep_finds_the_target_whose_kernels_are_stubs(gfxstack, tmp_path, compressed):
    guarded = "__global__ void NAME(float* x) {\n#ifdef __gfx942__\n x[0] *= x[1];\n#endif\n}"
    (tmp_path / "lib.so").write_bytes(hip.library("gfx942", "gfx1100", kernel=guarded, compressed=compressed))
    assert problems(gfxstack.check("lib.so", "--gpu", "gfx942,gfx1100")) == []
    finding = only(gfxstack.check("lib.so", "--gpu", "gfx942,gfx1100", "--deep"), "empty-kernels")
    assert finding["message"] == "lib.so has 0 real and 1 empty kernels for gfx1100, but 1 real ones for gfx942"


def test_kpack_is_judged_on_the_merged_tree(gfxstack, tmp_path):
    (tmp_path / "host.tar").write_bytes(images.tar({"pkg/lib/libops.so": kpack_library(2)}))
    devices = {
        "pkg/.kpack/ops_gfx942.kpack": kpack_archive("gfx942", [0, 1]),
        "pkg/.kpack/ops_gfx1100.kpack": kpack_archive("gfx1100", [0]),
        "pkg/.kpack/misnamed.kpack": kpack_archive("gfx1030", [0, 1]),
    }
    (tmp_path / "device.tar").write_bytes(images.tar(devices))
    alone = gfxstack.check("host.tar", "--gpu", "gfx942", status=1)
    assert "device-gfx942" in only(alone, "missing-gpu-code")["help"]
    merged = gfxstack.check("host.tar", "device.tar", "--gpu", "gfx942,gfx1100,gfx1030", status=1)
    assert verdicts(merged) == {"gfx942": "covered", "gfx1100": "partial", "gfx1030": "missing"}

    files = {"pkg/lib/libops.so": kpack_library(2), **devices}
    image = images.layout(tmp_path / "image", files, env={"ROCM_KPACK_PATH": "/pkg/.kpack/misnamed.kpack"})
    redirected = gfxstack.check(image.path, "--gpu", "gfx942,gfx1030", status=1)
    assert verdicts(redirected) == {"gfx942": "missing", "gfx1030": "covered"}
