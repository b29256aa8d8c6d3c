"""Writes the seeded inputs of the project's own noisegate.yml into the folder that is named."""

import json
import random
import sys
from pathlib import Path


def go_output(draw: random.Random) -> str:
    return "".join(
        f"BenchmarkCase{n}-8 1000 {draw.uniform(50, 900):.1f} ns/op 64 B/op 2 allocs/op\n"
        for n in range(10_000)
    )


def result_file(draw: random.Random) -> str:
    def metric(n: int) -> dict[str, object]:
        base, head = ([draw.gauss(1, 0.01) for _ in range(10)] for _ in range(2))
        samples = {"base": base, "head": head, "first": ["base", "head"] * 5}
        row = {"id": f"bench/size={n}:wall", "unit": "s", "gated": True, "verdict": "unchanged"}
        figures = {"base": 1.0, "head": 1.0, "change": 0.0, "low": -0.01, "high": 0.01}
        return {**row, **figures, "samples": samples}

    metrics = [metric(n) for n in range(3000)]
    return json.dumps({"schema": 1, "id": "input", "verdict": "pass", "metrics": metrics})


def history(draw: random.Random) -> str:
    return "commit,time,name,value,unit\n" + "".join(
        f"{commit + 1:040x},{1_700_000_000 + 3600 * commit},bench{series}:wall,"
        f"{draw.gauss(1.05 if commit > 5 * series else 1, 0.01)},s\n"
        for commit in range(500)
        for series in range(100)
    )


def main() -> None:
    folder = Path(sys.argv[1])
    folder.mkdir(parents=True, exist_ok=True)
    draw = random.Random(1)
    (folder / "go.txt").write_text(go_output(draw))
    (folder / "result.json").write_text(result_file(draw))
    (folder / "history.csv").write_text(history(draw))


if __name__ == "__main__":
    main()
