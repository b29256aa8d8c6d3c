"""`noisegate headroom`."""

import pytest
from pytest import approx

PART = ["--total", "100ms", "--part", "50ms"]


@pytest.fixture
def env(env):
    """Measuring bandwidth takes a buffer larger than any cache, and so no cap on memory."""
    return env | {"ASAN_OPTIONS": ""}


def test_plain_numbers_give_the_saving_and_the_speed_up(project):
    run = project.with_json("headroom", *PART, "--floor", "25 ms")
    assert "25% of the total" in run.out and "1.33×" in run.out and "few percent" not in run.out
    assert (run.json["saving"], run.json["speedup"]) == approx((0.25, 4 / 3))


def test_a_small_best_case_is_called_small(project):
    run = project.noisegate("headroom", "--total", "1s", "--part", "40ms", "--floor", "20000us")
    assert "2% of the total" in run.out and "not worth the work" in run.out


def test_a_part_under_its_floor_has_nothing_to_gain(project):
    run = project.with_json("headroom", *PART, "--floor", "60ms")
    assert (run.json["saving"], run.json["speedup"]) == (0, 1) and "beats its floor" in run.out


@pytest.mark.parametrize(
    "work, binds, floor", [("1GFLOP", "bandwidth", 0.01), ("4e10", "compute", 0.04)]
)
def test_the_higher_floor_binds(project, work, binds, floor):
    limits = ["--bandwidth", "100GB/s", "--rate", "1TFLOP/s"]
    run = project.with_json("headroom", *PART, "--bytes", "1GB", "--operations", work, *limits)
    assert (run.json["binds"], run.json["floor"]) == (binds, approx(floor))
    assert binds in run.out.split("The limit that binds is")[1]


def test_a_floor_comes_from_measured_bandwidth(project):
    run = project.with_json("headroom", *PART, "--bytes", "1MiB")
    assert run.json["floor"] == approx(2**20 / run.json["bandwidth"]) and "measured on" in run.out


@pytest.mark.parametrize(
    "arguments, words",
    [
        ([], "give either --total and --part"),
        (["--total", "1s", "--part", "2s"], "longer than the total"),
        (["--total", "0", "--part", "0"], "--total wants a positive amount"),
        ([*PART, "--floor", "-1ms"], "--floor wants"),
        ([*PART, "--floor", "nan"], "--floor wants"),
        ([*PART, "--bytes", "5ms"], "--bytes wants"),
    ],
)
def test_figures_that_make_no_sense_are_refused(project, arguments, words):
    run = project.noisegate("headroom", *arguments)
    assert run.code == 2 and words in run.err


def test_a_phase_is_taken_from_a_stored_run_or_its_file(project):
    config = """\
    benchmarks:
      - name: generate
        run: printf 'load 0.02 ms\\ndenoise 0.05 ms\\n'
        gate: [load, denoise]
        phases:
          load: 'load (?<value>[\\d.]+) (?<unit>ms)'
          denoise: 'denoise (?<value>[\\d.]+) (?<unit>ms)'
    """
    project.commit({"noisegate.yml": config})
    project.commit({"data": ""})
    wall = project.gate().metric("generate:wall")["head"]
    saved = project.result_file.rename(project.path / "saved.json")

    run = project.with_json("headroom", "--metric", "denoise", "--floor", "25us")
    assert run.json["saving"] == approx(25e-6 / wall)
    run = project.with_json("headroom", "--metric", "denoise", "--run", saved, "--total", "100us")
    assert run.json["saving"] == approx(0.5)
    assert "more than one time" in project.noisegate("headroom", "--metric", "generate").err
    assert "names no time" in project.noisegate("headroom", "--metric", "other").err
