"""Includes point one way."""

import re
from graphlib import TopologicalSorter

from conftest import ROOT

LAYERS = ["util", "gate", "config", "runner store report github", "engine", "cli"]
DEPTH = {folder: depth for depth, layer in enumerate(LAYERS) for folder in layer.split()}


def includes(folder):
    found = [
        (path.relative_to(ROOT).as_posix(), included)
        for path in (ROOT / folder).rglob("*.[ch]")
        for included in re.findall(r'#include "(\w+/.*)"', path.read_text())
    ]
    assert found
    return [edge for edge in found if not edge[1].startswith(folder + "/")]


def test_a_layer_includes_only_those_below_it():
    upward = [
        (path, included)
        for layer, depth in DEPTH.items()
        for path, included in includes(layer)
        if DEPTH.get(included.split("/")[0], -1) >= depth
    ]
    assert upward == []


def test_helpers_include_no_layer():
    assert includes("helpers") == []


def test_only_the_runner_knows_the_helpers():
    users = {
        layer for layer in DEPTH for _, included in includes(layer) if "helpers/" in included
    }
    assert users == {"runner"}


def test_the_tracers_files_form_no_circle():
    """Each header declares one file's functions, so the includes show who calls whom."""
    uses = {
        path.stem: set(re.findall(r'#include "helpers/tracer/(\w+)', path.read_text()))
        - {path.stem, "tracer"}
        for path in (ROOT / "helpers/tracer").glob("*.c")
    }
    order = list(TopologicalSorter(uses).static_order())
    assert order.index("contexts") < order.index("turns") < order.index("calls")
