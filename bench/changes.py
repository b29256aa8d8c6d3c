#!/usr/bin/env python3
"""How well `changes` agrees with people, on a checkout of the Turing Change Point Dataset.

The score is that data set's F1 (van den Burg and Williams, 2020): a reported place is right within
five points of a labelled one, and the start of a series always counts as found. Series with several
dimensions are left out.
"""

import argparse
import json
import math
import statistics
from collections.abc import Collection, Iterable, Sequence
from pathlib import Path

from common import NOISEGATE, result, run, scratch

MARGIN = 5
MOST_CUTS = 5

Values = Sequence[float | None]


def matched(labels: Iterable[int], found: Iterable[int]) -> int:
    """Each place that was found answers for one label at most."""
    free, count = set(found), 0
    for label in sorted(labels):
        near = [(abs(place - label), place) for place in free if abs(place - label) <= MARGIN]
        if near:
            free.remove(min(near)[1])
            count += 1
    return count


def f1(annotators: Collection[Sequence[int]], places: Iterable[int]) -> float:
    found, labels = {0, *places}, [{0, *own} for own in annotators]
    precision = matched(set().union(*labels), found) / len(found)
    recall = statistics.mean(matched(own, found) / len(own) for own in labels)
    return 2 * precision * recall / (precision + recall)


def binary_segmentation(values: Values) -> list[int]:
    """The plain method: cut where the mean moves most, in units of the whole series' variance."""
    known = [(index, value) for index, value in enumerate(values) if value is not None]
    numbers = [value for _, value in known]
    price = 3 * math.log(len(numbers)) * statistics.variance(numbers)

    def gain(start: int, cut: int, end: int) -> float:
        left, right = numbers[start:cut], numbers[cut:end]
        step = sum(left) / len(left) - sum(right) / len(right)
        return step**2 * len(left) * len(right) / (end - start)

    edges = [0, len(numbers)]
    for _ in range(MOST_CUTS):
        pieces = zip(edges, edges[1:])
        best, cut = max((gain(a, cut, b), cut) for a, b in pieces for cut in range(a + 1, b))
        if best > price:
            edges = sorted([*edges, cut])
    return [known[cut][0] for cut in edges[1:-1]]


def changes_in(values: Values, folder: Path) -> list[tuple[int, int]]:
    """The first and the last point of each change."""
    rows = (f"{i:040x},{1_700_000_000 + i},m,{v}," for i, v in enumerate(values) if v is not None)
    source, db = folder / "series.csv", folder / "series.db"
    source.write_text("\n".join(["commit,time,name,value,unit", *rows]))
    db.unlink(missing_ok=True)
    run([NOISEGATE, "import", "--db", db, source])
    changes = result(["changes", "--db", db])["changes"]
    return [(int(change["commit"], 16), int(change["last_commit"], 16)) for change in changes]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("checkout", type=Path, help="holds annotations.json and datasets/")
    checkout = parser.parse_args().checkout
    annotations = json.loads((checkout / "annotations.json").read_text())
    documents = (json.loads(path.read_text()) for path in checkout.glob("datasets/*/*.json"))
    series = {each["name"]: each["series"][0]["raw"] for each in documents if each["n_dim"] == 1}
    scores: dict[str, list[float]] = {}
    with scratch() as folder:
        for name, values in series.items():
            changes = changes_in(values, folder)
            answers: dict[str, list[int]] = {
                "Never reporting": [],
                "Binary segmentation": binary_segmentation(values),
                "Each change, at its first commit": [first for first, _ in changes],
                "Steps, and both ends of each drift": [
                    place for change in changes for place in change if place < len(values) - 1
                ],
                "Steps alone": [first for first, last in changes if first == last],
            }
            for method, places in answers.items():
                scores.setdefault(method, []).append(f1(annotations[name].values(), places))
    print(f"Mean F1 over {len(series)} series")
    for method, each in scores.items():
        print(f"{statistics.mean(each):.3f}  {method}")


if __name__ == "__main__":
    main()
