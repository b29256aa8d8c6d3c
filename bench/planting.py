"""Makes the two sides of a change from one source file, by its uses of PLANTED."""

MARK = "// here"


def resolve(source: str, planted: bool) -> tuple[str, set[int]]:
    """One side's text, and the numbers of its lines that were marked."""
    lines: list[str] = []
    marked = set()
    keeping = True
    for line in source.splitlines():
        if line in ("#if PLANTED", "#else", "#endif"):
            keeping = line == "#endif" or planted == (line == "#if PLANTED")
        elif keeping:
            lines.append(line.removesuffix(MARK).rstrip().replace("PLANTED", str(int(planted))))
            if line.endswith(MARK):
                marked.add(len(lines))
    return "\n".join(lines) + "\n", marked
