"""Writes small layers and images. skopeo turns these into the other forms."""

import gzip
import hashlib
import io
import json
import tarfile
from dataclasses import dataclass
from pathlib import Path

from program import tool

MANIFEST = "application/vnd.oci.image.manifest.v1+json"
INDEX = "application/vnd.oci.image.index.v1+json"


@dataclass
class Symlink:
    target: str


@dataclass
class HardLink:
    target: str


FOLDER = object()


def tar(files):
    """`files` maps each path, in order, to bytes, a Symlink, a HardLink or FOLDER."""
    buffer = io.BytesIO()
    with tarfile.open(fileobj=buffer, mode="w", format=tarfile.PAX_FORMAT) as archive:
        for path, content in files.items():
            member = tarfile.TarInfo(path)
            member.mode = 0o755
            if isinstance(content, bytes):
                member.size = len(content)
                archive.addfile(member, io.BytesIO(content))
                continue
            member.type = {Symlink: tarfile.SYMTYPE, HardLink: tarfile.LNKTYPE}.get(type(content), tarfile.DIRTYPE)
            member.linkname = getattr(content, "target", "")
            archive.addfile(member)
    return buffer.getvalue()


def write_tree(root, files):
    """The same mapping, less hard links, as a folder."""
    for name, content in files.items():
        path = Path(root, name.lstrip("/"))
        path.parent.mkdir(parents=True, exist_ok=True)
        if isinstance(content, Symlink):
            path.symlink_to(content.target)
        elif content is FOLDER:
            path.mkdir(exist_ok=True)
        else:
            path.write_bytes(content)
    return root


def digest_of(data):
    return "sha256:" + hashlib.sha256(data).hexdigest()


class Layout:
    """An OCI layout folder."""

    def __init__(self, path):
        self.path = Path(path)
        (self.path / "blobs/sha256").mkdir(parents=True, exist_ok=True)
        (self.path / "oci-layout").write_text('{"imageLayoutVersion": "1.0.0"}')
        self.layers = []

    def blob_path(self, digest):
        return self.path / "blobs" / digest.replace(":", "/")

    def blob(self, media_type, content):
        data = content if isinstance(content, bytes) else json.dumps(content).encode()
        self.blob_path(digest_of(data)).write_bytes(data)
        return {"mediaType": media_type, "digest": digest_of(data), "size": len(data)}

    def image(
        self,
        layers,
        labels=None,
        env=None,
        user="",
        steps=None,
        architecture="amd64",
        compress=gzip.compress,
        workdir="",
        command=None,
        more_config=None,
    ):
        """Stores an image and returns its descriptor. A layer is a mapping for tar(), or a tar's bytes."""
        tars = [layer if isinstance(layer, bytes) else tar(layer) for layer in layers]
        steps = steps or [f"/bin/sh -c step {number}" for number in range(1, len(tars) + 1)]
        config = {
            "architecture": architecture,
            "os": "linux",
            "config": {
                "Labels": labels,
                "User": user,
                "WorkingDir": workdir,
                **({"Cmd": command} if command else {}),
                **(more_config or {}),
                "Env": [f"{k}={v}" for k, v in (env or {}).items()],
            },
            "rootfs": {"type": "layers", "diff_ids": [digest_of(each) for each in tars]},
            "history": [{"created_by": step} for step in steps],
        }
        self.layers = [self.blob("application/vnd.oci.image.layer.v1.tar+gzip", compress(each)) for each in tars]
        manifest = {
            "schemaVersion": 2,
            "mediaType": MANIFEST,
            "config": self.blob("application/vnd.oci.image.config.v1+json", config),
            "layers": self.layers,
        }
        return self.blob(MANIFEST, manifest)

    def publish(self, **descriptors):
        """Writes the index, with each descriptor under its keyword as its name."""
        named = [{**d, "annotations": {"org.opencontainers.image.ref.name": name}} for name, d in descriptors.items()]
        (self.path / "index.json").write_text(json.dumps({"schemaVersion": 2, "manifests": named}))
        return self


def layout(path, *layers, **settings):
    """A layout with one image, named latest."""
    result = Layout(path)
    return result.publish(latest=result.image(layers, **settings))


def convert(source, destination, *flags):
    """Copies a Layout's image with skopeo, and returns the destination."""
    tool("skopeo", "--insecure-policy", "copy", "--quiet", *flags, f"oci:{source.path}:latest", destination)
    return destination
