"""Turns a committed example into one that builds here, by replacing what it downloads. Its graph and keys stay."""

import gzip
import hashlib
import json
import re
import shutil
import tomllib
from urllib.parse import urlsplit

import images
import stacks
import stand_ins
import torch_wheels
from git_repositories import python_project
from hip_runtimes import library
from indexes import encoded, normalized, wheel
from packaging.requirements import Requirement
from program import ROOT

# Debian's ROCm 5.7 is older than gfx950.
SWAP = ("gfx950", "gfx90a")
COMPILERS = {"CC": "gcc", "CXX": "g++"}


def load(path):
    return tomllib.loads(path.read_text().replace(*SWAP))


def _inline(value):
    if isinstance(value, dict):
        return "{ " + ", ".join(f"{json.dumps(key)} = {_inline(each)}" for key, each in value.items()) + " }"
    return "[" + ", ".join(map(_inline, value)) + "]" if isinstance(value, list) else json.dumps(value)


def dump(path, document):
    path.parent.mkdir(exist_ok=True)
    path.write_text("".join(f"{json.dumps(key)} = {_inline(value)}\n" for key, value in document.items()))


def base_with_torch(engine, base_image, derived_base):
    """Debian with a ROCm torch in /opt/venv. It stays for later runs, and with it the compilers that builds add."""
    files = encoded(stand_ins.TORCH_FILES)
    files["torch/lib/libtorch_hip.so"] = library("gfx942")
    files = stacks.wheel("torch", "2.7.1", files, site="site")
    lines = [
        "RUN apt-get update && apt-get install -y --no-install-recommends python3-venv && apt-get clean"
        " && rm -rf /var/lib/apt/lists/* && python3 -m venv /opt/venv",
        "COPY site /opt/venv/lib/python3.13/site-packages",
        "ENV PATH=/opt/venv/bin:$PATH",
    ]
    debian = base_image(engine, "debian")
    name = "localhost/gfxstack-base-torch:" + hashlib.sha256(repr((debian, lines, files)).encode()).hexdigest()[:12]
    if not engine.has(name):
        engine("tag", derived_base(engine, debian, lines, files), name)
    return name


def cray_archive():
    folders = {"fabric": "opt/cray/libfabric/1.15.2.0/lib64", "mpi": "opt/cray/pe/mpich/8.1.25/ofi/crayclang/10.0/lib"}
    files = {}
    for name, folder in folders.items():
        files[f"{folder}/lib{name}.so.1"] = stacks.elf(f"lib{name}.so.1")
        files[f"{folder}/lib{name}.so"] = images.Symlink(f"lib{name}.so.1")
    return images.tar(files)


class Rehearsal:
    """`spec` and `catalogue` can still be changed before write(). `repositories` has each git component's."""

    def __init__(self, example, folder, git_server, index, serve):
        shutil.copytree(ROOT / "examples" / example, folder, dirs_exist_ok=True)
        self.folder, self.git_server = folder, git_server
        self.spec, self.catalogue = load(folder / "gfxstack.toml"), load(ROOT / "data/components.toml")
        self.repositories, self.archives, self.requirements = {}, {}, []
        self.downloads = serve(lambda exchange: exchange.reply(200, self.archives[exchange.path]))
        # CUDA's torch is there to be taken by mistake, and its Triton on purpose.
        self.index = index(torch_wheels.cuda_family("2.10.0", dependencies=False))
        self._replace_system()
        for name in self.spec.get("components", []):
            self._replace_component(name)
        self._replace_python()

    def write(self):
        """Returns the options that a build needs."""
        dump(self.folder / "gfxstack.toml", self.spec)
        dump(self.folder / "data/components.toml", self.catalogue)
        return ["--data-dir", "data"]

    def _replace_system(self):
        spec = self.spec
        spec |= {"base": {"debian": "trixie"}, "rocm": {"from": "distribution"}}
        del spec["system"]
        # Debian's ROCm has no such folders.
        spec["image"]["env"].pop("ROCM_PATH", None)
        spec["image"]["run"] = [line for line in spec["image"].get("run", []) if "share/amd_smi" not in line]
        if "conda" in spec:
            spec["conda"]["packages"] = ["pyyaml"]
        if "defaults" in spec:
            spec["defaults"]["env"] |= COMPILERS

    def _replace_component(self, name):
        own, entry = self.spec["components"][name], self.catalogue.get(name, {})
        whole = entry | own | {"metadata": entry.get("metadata", {}) | own.get("metadata", {})}
        self.requirements += whole["metadata"].get("requires", [])
        for keys in (own, entry):
            self.requirements += self._without_pip(keys, "build_requires")
        entry.pop("build_packages", None)
        own["build_packages"] = [package for package in own.get("build_packages", []) if package == "patch"]
        for source in own.get("build_files", {}).values():
            images.write_tree(self.folder, {source: cray_archive()})

        files = stand_ins.tree(name, whole, ["gfx942", "gfx90a"])
        kind = "git" if "git" in whole else "url"
        named_in, path = own if kind in own else entry, urlsplit(whole[kind]).path
        if kind == "url":
            top = "" if name == "intel-mlc" else f"{name}/"
            archive = images.tar({top + path: content for path, content in encoded(files).items()})
            self.archives[path.replace("@REF@", whole["ref"])] = gzip.compress(archive, mtime=0)
            named_in["url"] = self.downloads.url + path
            return
        self.repositories[name], ref = self._repository(path, files, whole.get("ref"))
        named_in["git"] = self.git_server.origin + path
        if ref != whole.get("ref"):
            own["ref"] = ref

    def _repository(self, path, files, ref):
        """The repository, and the ref in it: a tag or branch of the same name, or a commit of the same length."""
        name = path.strip("/")
        repository = self.git_server.repositories.get(name) or self.git_server.repository(name, files)
        if ref and re.fullmatch("[0-9a-f]{7,40}", ref):
            return repository, repository.head[: len(ref)]
        if ref and re.fullmatch(r"(v|rocm-)?[\d.]+(-rc\d)?", ref):
            repository.tag(ref)
        elif ref:
            repository.git("checkout", "-B", ref)
        return repository, ref

    @staticmethod
    def _without_pip(keys, key):
        """An empty stand-in for pip would be used."""
        if key in keys:
            keys[key] = [line for line in keys[key] if line != "pip"]
        return keys.get(key, [])

    def _replace_requirement(self, line):
        wanted = Requirement(line)
        if not wanted.url:
            self.requirements.append(line)
            return line
        if wanted.url.startswith("git+"):
            path, _, ref = urlsplit(wanted.url).path.partition("@")
            repository, ref = self._repository(path, python_project(wanted.name, "1.0"), ref)
            return line.replace(wanted.url, f"git+{repository.url}" + (f"@{ref}" if ref else ""))
        self.index.add(file := wheel(wanted.name, "1.0"))
        return line.replace(wanted.url, self.index.url_of(file))

    def _replace_python(self):
        python = self.spec["python"]
        python["index"] = self.index.url
        python["packages"] = [*map(self._replace_requirement, python.get("packages", []))]
        for name in [*python.get("requirements", []), *python.get("overrides", [])]:
            lines = re.findall(r"(?m)^(?!pip$)\w.*", (self.folder / name).read_text())
            (self.folder / name).write_text("".join(self._replace_requirement(line) + "\n" for line in lines))

        # Empty packages at every version that a requirement names, so that what conflicts in earnest conflicts here.
        has = {file.name for file in self.index.files.values()}
        for wanted in map(Requirement, self.requirements):
            if normalized(wanted.name) not in has:
                versions = {"0.1", "9999", *(each.version.removesuffix(".*") for each in wanted.specifier)}
                self.index.add(*(wheel(wanted.name, version, files={}) for version in versions))
