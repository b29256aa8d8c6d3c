"""Debian's source packages, fetched without changing the machine's own list of sources."""

from pathlib import Path

from common import run


def source_of(package: str, folder: Path) -> Path:
    """Unpacks the package as `folder`, with Debian's patches applied."""
    state = folder.parent / "apt"
    apt = ["apt-get", "-qq", f"-oDir::Etc::SourceList={state}/main.list", f"-oDir::Cache={state}"]
    apt += [f"-oDir::Etc::SourceParts={state}/none", f"-oDir::State::Lists={state}/lists"]
    if not state.exists():
        (state / "lists/partial").mkdir(parents=True)
        targets = ["apt-get", "indextargets", "--format", "$(REPO_URI)", "Label: Debian"]
        mirror = run([*targets, "Codename: bookworm"]).split()[0]
        (state / "main.list").write_text(f"deb-src {mirror} bookworm main\n")
        run([*apt, "update"])
    downloads = state / package
    downloads.mkdir()
    run([*apt, "source", "--only-source", "--download-only", package], downloads)
    run(["dpkg-source", "-x", next(downloads.glob("*.dsc")), folder])
    return folder
