"""Debian 13's packages, fetched without changing the machine's own list of sources."""

import re
from pathlib import Path

from common import run

RELEASE = "trixie"


def apt_in(state: Path) -> list[str]:
    """An apt-get that knows of RELEASE alone, and takes nothing to be installed."""
    places = {
        "Dir::Etc::SourceList": "main.list",
        "Dir::Etc::SourceParts": "none",
        "Dir::State::Lists": "lists",
        "Dir::State::status": "status",
        "Dir::Cache": ".",
    }
    apt = ["apt-get", "-qq", *(f"-o{key}={state / name}" for key, name in places.items())]
    if not state.exists():
        for folder in ("lists", "archives"):
            (state / folder / "partial").mkdir(parents=True)
        (state / "status").touch()
        mirror = run(["apt-get", "indextargets", "--format", "$(REPO_URI)", "Label: Debian"])
        line = f"{mirror.split()[0]} {RELEASE} main\n"
        (state / "main.list").write_text(f"deb {line}deb-src {line}")
        run([*apt, "update"])
    return apt


def source_of(package: str, folder: Path) -> Path:
    """Unpacks the package as `folder`, with Debian's patches applied."""
    apt, downloads = apt_in(folder.parent / "apt"), folder.parent / "apt" / package
    downloads.mkdir(exist_ok=True)
    run([*apt, "source", "--only-source", "--download-only", package], downloads)
    run(["dpkg-source", "-x", next(downloads.glob("*.dsc")), folder])
    return folder


def crates_for(crate: str, folder: Path) -> Path:
    """A registry in `folder` that holds the crate and all that it needs."""
    apt, package = apt_in(folder.parent / "apt"), f"librust-{crate}-dev"
    planned = run([*apt, "install", "--simulate", "--no-install-recommends", package])
    folder.mkdir()
    run([*apt, "download", *re.findall(r"^Inst (librust-\S+)", planned, re.MULTILINE)], folder)
    for archive in folder.glob("*.deb"):
        run(["dpkg-deb", "-x", archive, folder])
    return folder / "usr/share/cargo/registry"
