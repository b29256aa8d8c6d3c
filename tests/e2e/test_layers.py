"""Includes point one way."""

import re

from conftest import ROOT

DEPTH = {"util": 0, "gate": 1, "config": 2, "runner": 3, "store": 3, "report": 3, "github": 3}


def test_a_layer_includes_only_those_below_it():
    includes = [
        (layer, included, path)
        for layer in DEPTH
        for path in (ROOT / layer).rglob("*.[ch]")
        for included in re.findall(r'#include "(\w+)/', path.read_text())
        if included != layer
    ]
    assert includes
    assert [edge for edge in includes if DEPTH.get(edge[1], 4) >= DEPTH[edge[0]]] == []
