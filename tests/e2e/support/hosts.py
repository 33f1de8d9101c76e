"""Stand-in sysroots: the files that the kernel publishes for AMD GPUs, for --sysroot.

root = hosts.make(tmp_path / "host", "gfx1036", hosts.Gpu("gfx1100", used=GIB), kernel="6.8.0")
gfxstack("gpus", "--sysroot", root, env={"HIP_VISIBLE_DEVICES": "1"})

Render nodes count from 128 in the order given, and GPU i has the UUID `uuid(i)`.
"""

import json
import os
import stat
from dataclasses import dataclass, field
from pathlib import Path

MIB = 1 << 20
GIB = 1 << 30
KFD = "sys/devices/virtual/kfd/kfd"
NODES = f"{KFD}/topology/nodes"
MASKS = ("ROCR_VISIBLE_DEVICES", "HIP_VISIBLE_DEVICES", "CUDA_VISIBLE_DEVICES", "GPU_DEVICE_ORDINAL")

# target: PCI id, compute units, VRAM or carve-out
MODELS = {
    "gfx803": (0x67DF, 36, 8 * GIB),
    "gfx900": (0x687F, 64, 8 * GIB),
    "gfx906": (0x66AF, 60, 16 * GIB),
    "gfx908": (0x738C, 120, 32 * GIB),
    "gfx90a": (0x740F, 104, 64 * GIB),
    "gfx90c": (0x1638, 8, 512 * MIB),
    "gfx942": (0x74A1, 304, 192 * GIB),
    "gfx950": (0x75A0, 256, 288 * GIB),
    "gfx1030": (0x73BF, 72, 16 * GIB),
    "gfx1031": (0x73DF, 40, 12 * GIB),
    "gfx1032": (0x73FF, 28, 8 * GIB),
    "gfx1033": (0x163F, 8, GIB),
    "gfx1035": (0x1681, 12, 512 * MIB),
    "gfx1036": (0x164E, 2, 512 * MIB),
    "gfx1100": (0x744C, 96, 24 * GIB),
    "gfx1103": (0x15BF, 12, 512 * MIB),
    "gfx1150": (0x150E, 16, 512 * MIB),
    "gfx1151": (0x1586, 40, 8 * GIB),
    "gfx1152": (0x1114, 8, 512 * MIB),
    "gfx1201": (0x7550, 64, 16 * GIB),
}
INTEGRATED = {"gfx90c", "gfx1033", "gfx1035", "gfx1036", "gfx1103", "gfx1150", "gfx1151", "gfx1152"}
WITH_ECC = {"gfx906", "gfx908", "gfx90a", "gfx942", "gfx950"}


@dataclass
class Device:
    """A plain file that stands for a device node. Only root can give it another owner or a foreign group."""

    mode: int = 0o666
    group: int = -1
    owner: int = -1


@dataclass
class Gpu:
    """One card. What is None follows from the target and the card's position."""

    target: str = "gfx942"
    vram: int | None = None  # an APU's carve-out
    used: int = 0  # of the pool; for partitions, of each
    pool: int | None = None  # the KFD bank; by default the VRAM, and half of the RAM for an APU
    partitions: int = 1
    render: Device | None = field(default_factory=Device)  # None: the device file is missing
    denied: bool = False  # by a device cgroup: its node is listed, but cannot be read
    minor: int | None = None
    bus: int | None = None
    unique_id: int | None = None
    device_id: int | None = None
    product: str = ""
    numa: int = 0
    cpus: str | None = None
    hive: int = 0
    properties: dict = field(default_factory=dict)  # laid over KFD's; None removes a key


def mi300a(**settings):
    return Gpu("gfx942", **{"device_id": 0x74A0, "vram": 0, "pool": 96 * GIB, **settings})


def unique_id(position):
    return 0xAB00123456789CDE + (position << 52)


def uuid(position):
    return f"GPU-{unique_id(position):016x}"


def write(root, path, content):
    file = Path(root, path)
    file.parent.mkdir(parents=True, exist_ok=True)
    if isinstance(content, dict):
        content = "\n".join(f"{key} {value}" for key, value in content.items() if value is not None)
    file.write_text(f"{content}\n")
    return file


def link(root, path, target):
    file = Path(root, path)
    file.parent.mkdir(parents=True, exist_ok=True)
    file.symlink_to(os.path.relpath(Path(root, target), file.parent))


def device(root, path, settings):
    if settings is not None:
        file = write(root, path, "")
        os.chown(file, settings.owner, settings.group)
        file.chmod(settings.mode)


def version_of(target):
    return int(target[3:-2]) * 10000 + int(target[-2], 16) * 100 + int(target[-1], 16)


def make(root, *gpus, kfd=Device(), kernel="6.14.0-27-generic", driver=None, **settings):  # noqa: B008
    """Writes a host with these GPUs, each a Gpu or a target. Further settings: sockets, ram, available."""
    root = Path(root)
    sockets, ram = settings.pop("sockets", 1), settings.pop("ram", 128 * GIB)
    write_system(root, kernel, ram, settings.pop("available", ram * 3 // 4))
    assert not settings, settings
    device(root, "dev/kfd", kfd)
    write(root, "sys/module/amdgpu/initstate", "live")
    if driver:
        write(root, "sys/module/amdgpu/version", driver)
    write(root, f"{KFD}/topology/generation_id", 1)
    write(root, f"{KFD}/topology/system_properties", {"platform_oem": 0, "platform_id": 0, "platform_rev": 0})
    (root / KFD / "proc").mkdir()
    link(root, "sys/class/kfd/kfd", KFD)
    for node in range(sockets):
        properties = {"cpu_cores_count": 16, "simd_count": 0, "mem_banks_count": 1, "gfx_target_version": 0}
        write_node(root, node, 0, properties, {"heap_type": 0, "size_in_bytes": ram // sockets}, [])

    cards = [Gpu(gpu) if isinstance(gpu, str) else gpu for gpu in gpus]
    owners = [card for card in cards for _ in range(card.partitions)]
    first = 0
    for position, card in enumerate(cards):
        peers = [sockets + i for i, other in enumerate(owners) if card.hive and other.hive == card.hive]
        write_card(root, card, position, first, sockets, ram, peers)
        first += card.partitions
    return root


def wsl(root, dxg=Device()):  # noqa: B008
    write_system(root, "5.15.167.4-microsoft-standard-WSL2", 32 * GIB, 24 * GIB)
    device(root, "dev/dxg", dxg)
    return Path(root)


def adapter(root, driver="mlx5_core", abi=1, verbs=Device()):  # noqa: B008
    """Adds an RDMA adapter."""
    for name, value in {"ibdev": "rdma0", "abi_version": abi, "device/uevent": f"DRIVER={driver}"}.items():
        write(root, f"sys/class/infiniband_verbs/uverbs0/{name}", value)
    device(root, "dev/infiniband/uverbs0", verbs)


def cdi(root, devices):
    """Writes AMD's CDI file. `devices` has the render minors of each name."""
    nodes = {name: ["/dev/kfd", *(f"/dev/dri/renderD{n}" for n in minors)] for name, minors in devices.items()}
    entries = [
        {"name": n, "containerEdits": {"deviceNodes": [{"path": p} for p in paths]}} for n, paths in nodes.items()
    ]
    write(root, "etc/cdi/amd.json", json.dumps({"cdiVersion": "0.5.0", "kind": "amd.com/gpu", "devices": entries}))


def with_real_devices(root):
    """Turns the files under dev into character devices that open: null, zero, full and so on. It needs root."""
    files = sorted(path for path in Path(root, "dev").rglob("*") if path.is_file() and "card" not in path.name)
    for file, minor in zip(files, [3, 5, 7, 8, 9], strict=False):
        status = file.stat()
        file.unlink()
        os.mknod(file, stat.S_IFCHR, os.makedev(1, minor))
        os.chown(file, status.st_uid, status.st_gid)
        file.chmod(stat.S_IMODE(status.st_mode))
    return Path(root)


def without_driver(root, kernel="6.14.0-27-generic"):
    write_system(root, kernel, 32 * GIB, 24 * GIB)
    return Path(root)


def write_system(root, kernel, ram, available):
    for folder in ("dev", "sys"):
        Path(root, folder).mkdir(parents=True, exist_ok=True)
    write(root, "proc/sys/kernel/osrelease", kernel)
    write(root, "proc/meminfo", f"MemTotal:  {ram >> 10} kB\nMemFree:  1024 kB\nMemAvailable:  {available >> 10} kB")


def write_node(root, node, gpu_id, properties, bank, links):
    folder = Path(root, NODES, str(node))
    write(folder, "gpu_id", gpu_id)
    write(folder, "name", "ip discovery" if gpu_id else "")
    write(folder, "properties", {"io_links_count": len(links), **properties})
    write(folder, "mem_banks/0/properties", bank)
    for name in ("io_links", "p2p_links"):
        (folder / name).mkdir()
    for i, (kind, to, weight, bandwidth) in enumerate(links):
        values = {"type": kind, "node_from": node, "node_to": to, "weight": weight}
        write(
            folder, f"io_links/{i}/properties", {**values, "min_bandwidth": 0, "max_bandwidth": bandwidth, "flags": 1}
        )
    return folder


def write_card(root, card, position, first, sockets, ram, peers):
    device_id, units, vram = MODELS.get(card.target, (0x7FFF, 32, 16 * GIB))
    device_id = card.device_id or device_id
    vram = vram if card.vram is None else card.vram
    pool = card.pool or (ram // 2 if card.target in INTEGRATED else vram // card.partitions)
    in_gtt = card.partitions == 1 and pool != vram
    bus = 0x10 + position if card.bus is None else card.bus
    identity = unique_id(position) if card.unique_id is None else card.unique_id
    address = f"0000:{bus:02x}:00.0"
    pci = f"sys/devices/pci0000:00/{address}"
    attributes = {
        "vendor": "0x1002",
        "device": f"{device_id:#06x}",
        "revision": "0xc8",
        "unique_id": f"{identity:016x}",
        "uevent": f"DRIVER=amdgpu\nPCI_ID=1002:{device_id:04X}\nPCI_SLOT_NAME={address}",
        "numa_node": card.numa,
        "local_cpulist": card.cpus or f"{16 * card.numa}-{16 * card.numa + 15}",
        "mem_info_vram_total": vram,
        "mem_info_vram_used": 0 if in_gtt else card.used * card.partitions,
        "mem_info_gtt_total": pool if in_gtt else ram // 2,
        "mem_info_gtt_used": card.used if in_gtt else 0,
    }
    if card.product:
        attributes["product_name"] = card.product
    if card.target in ("gfx942", "gfx950"):
        attributes["current_compute_partition"] = {1: "SPX", 2: "DPX", 3: "TPX", 4: "QPX"}.get(card.partitions, "CPX")
    for name, value in attributes.items():
        write(root, f"{pci}/{name}", value)
    link(root, f"sys/bus/pci/devices/{address}", pci)

    version = version_of(card.target)
    simds = 4 if version < 100000 else 2
    for part in range(card.partitions):
        node, minor = sockets + first + part, (128 + first if card.minor is None else card.minor) + part
        parent = f"sys/devices/platform/amdgpu_xcp_{first + part}" if part else pci
        for name in (f"renderD{minor}", f"card{minor - 128}"):
            link(root, f"{parent}/drm/{name}/device", parent)
            link(root, f"sys/class/drm/{name}", f"{parent}/drm/{name}")
            device(root, f"dev/dri/{name}", card.render)
        properties = {
            "cpu_cores_count": 0,
            "simd_count": units // card.partitions * simds,
            "mem_banks_count": 1,
            "array_count": 1,
            "simd_arrays_per_engine": 1,
            "cu_per_simd_array": units // card.partitions,
            "simd_per_cu": simds,
            "gfx_target_version": version,
            "vendor_id": 0x1002,
            "device_id": device_id,
            "location_id": bus << 8 | part,
            "domain": 0,
            "drm_render_minor": minor,
            "hive_id": card.hive,
            "fw_version": 177,
            "capability": (0x2000 if version >= 90000 else 0x1000) | (0x4000000 if card.target in WITH_ECC else 0),
            "unique_id": identity,
            **card.properties,
        }
        links = [(2, min(card.numa, sockets - 1), 20, 32000), *((11, to, 15, 50000) for to in peers if to != node)]
        folder = write_node(root, node, 1000 + node, properties, {"heap_type": 1, "size_in_bytes": pool}, links)
        if card.used:
            write(root, f"{KFD}/proc/4242/vram_{1000 + node}", card.used)
        if card.denied:
            for file in folder.rglob("*"):
                if file.is_file():
                    file.chmod(0)
