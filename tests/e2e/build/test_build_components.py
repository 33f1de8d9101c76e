"""What a component's stage offers, and what of it reaches the image."""

import json

import pytest
from specs import GPUS, KERNEL, build, targets_in, write_script_spec, write_spec

EVERY_WAY = """
[components.direct]
path = "direct"
script = '''
hipcc kernel.hip -o $PREFIX/bin/plain
hipcc --offload-arch=native kernel.hip -o $PREFIX/bin/native
for tool in amdgpu-arch offload-arch rocm_agent_enumerator; do $tool | xargs; done > $PREFIX/share/detected
rocminfo | grep -oE 'Name: +gfx.*' | grep -o 'gfx.*' | xargs >> $PREFIX/share/detected
'''

[components.language]
path = "language"
build = "cmake"

[components.package]
path = "package"
build = "cmake"
args = ["-DPROGRAM=package"]

[components.listed]
path = "listed"
build = "make"
"""

EVERY_WAY_FILES = {
    "direct/kernel.hip": KERNEL,
    "language/kernel.hip": KERNEL,
    "language/host.cpp": "int unused() { return 0; }\n",
    "language/CMakeLists.txt": """
        cmake_minimum_required(VERSION 3.21)
        project(language LANGUAGES CXX HIP)
        add_executable(language kernel.hip host.cpp)
        install(TARGETS language)
    """,
    "package/kernel.cpp": KERNEL,
    "package/CMakeLists.txt": """
        cmake_minimum_required(VERSION 3.21)
        project(package LANGUAGES CXX)
        find_package(hip REQUIRED)
        add_executable(${PROGRAM} kernel.cpp)
        target_link_libraries(${PROGRAM} hip::device)
        install(TARGETS ${PROGRAM})
    """,
    "listed/kernel.hip": KERNEL,
    "listed/Makefile": "GPU_TARGETS ?= gfx906\n"
    "listed:\n\thipcc $(GPU_TARGETS:%=--offload-arch=%) kernel.hip -o $@\n"
    "install:\n\tcp listed $(PREFIX)/bin\n",
}


@pytest.mark.parametrize("suite", ["trixie", pytest.param("bookworm", marks=pytest.mark.slow)])
def test_every_way_of_building_gets_the_gpus(gfxstack, tmp_path, buildah, suite):
    write_spec(tmp_path, EVERY_WAY, EVERY_WAY_FILES, base=f'debian = "{suite}"')
    image = build(gfxstack, buildah).name
    for program in ["plain", "native", "language", "package", "listed"]:
        assert targets_in(buildah, image, f"/usr/local/bin/{program}") == GPUS, program
    assert buildah.shell(image, "plain && native && language && package && listed && echo started") == "started\n"
    assert buildah.shell(image, "cat /usr/local/share/detected") == "gfx90a gfx1030\n" * 4


@pytest.mark.slow
def test_libraries_follow_their_programs_and_build_packages_do_not(gfxstack, tmp_path, buildah):
    script = """
        echo 'int helper() { return 0; }' | g++ -x c++ -shared -fPIC - -o $PREFIX/lib/libhelper.so
        hipcc kernel.hip -L$PREFIX/lib -Wl,--no-as-needed -lhelper -lyaml -o $PREFIX/bin/app
        ln -s app "$PREFIX/bin/other name"
    """
    keys = "prefix = '/opt/app'\nbuild_packages = ['libyaml-dev']\n"
    write_script_spec(tmp_path, script, keys)
    with open(tmp_path / "gfxstack.toml", "a") as spec:
        spec.write("[system]\npackages = ['tree']\n")
    image = build(gfxstack, buildah).name
    libraries = buildah.shell(image, "app && tree --version && ldd /opt/app/bin/app")
    assert "/opt/app/lib/libhelper.so" in libraries
    assert "libyaml-0.so.2 => /" in libraries
    assert buildah.shell(image, "find /usr/include -name yaml.h") == ""
    listed = buildah.shell(image, "cat /usr/share/gfxstack/components/app.list").splitlines()
    assert listed == ["/.", "/opt/app/bin/app", "/opt/app/bin/other name", "/opt/app/lib/libhelper.so"]


@pytest.mark.parametrize("engine", ["buildah", pytest.param("docker", marks=pytest.mark.slow)], indirect=True)
def test_odd_text_arrives_unchanged(gfxstack, tmp_path, engine):
    value = """it's "$HOME" `id` $(id) \\ # <<END \u00e9 \\"""
    text = "FROM scratch\n\n# a comment\nRUN false \\\n'single' \"double\" $HOME\n\\"
    script = f"""hipcc kernel.hip -o $PREFIX/bin/app
printf '%s\\n' "$ODD" "$SEARCH" > $PREFIX/share/seen
cat >> $PREFIX/share/seen <<'END'
{text}
END"""
    write_script_spec(tmp_path, script, f"env = {{ ODD = {json.dumps(value)}, SEARCH = '${{UNSET}}:${{PREFIX}}/x' }}")
    image = build(gfxstack, engine).name
    assert engine.shell(image, "cat /usr/local/share/seen") == f"{value}\n/usr/local/x\n{text}\n"


@pytest.mark.slow
def test_a_base_image_with_rocm_is_used_as_it_is(gfxstack, tmp_path, buildah):
    write_spec(tmp_path, "system.packages = ['hipcc']\n")
    base = build(gfxstack, buildah, status=None)
    base_name = base.name if base.returncode == 0 else "gfxstack-refused"
    rest = "rocm.from = 'base'\n[components.package]\npath = 'package'\nbuild = 'cmake'\nargs = ['-DPROGRAM=app']\n"
    write_spec(tmp_path, rest, EVERY_WAY_FILES, base=f'image = "localhost/{base_name}"')
    image = build(gfxstack, buildah).name
    assert targets_in(buildah, image, "/usr/local/bin/app") == GPUS
    # The base's detection tool is the real one again, and the CMake that the build needed is gone.
    assert buildah.shell(image, "app && dpkg --verify rocminfo && ! command -v cmake && ls /usr/local/bin") == "app\n"
