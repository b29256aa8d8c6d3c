"""Both sides did the same work: `output:` and `tolerance:`."""

import pytest

WORK = """\
#!/bin/sh -e
{}
echo '[{{"name": "work", "value": 1, "unit": "ms"}}]' > cost.json
"""
CONFIG = """\
benchmarks:
  - {{name: bench, run: ./work.sh, format: json, results: cost.json, {}}}
"""


def gate(project, base, head, settings="output: stdout", *arguments, files=None):
    first = {"noisegate.yml": CONFIG.format(settings), "work.sh": WORK.format(base)}
    project.commit(first | (files or {}))
    project.commit({"work.sh": WORK.format(head) + "# head\n"})
    run = project.gate(*arguments)
    run.output = run.json["benchmarks"][0]["output"]
    return run


def test_equal_output_is_bit_identical_and_its_hash_is_kept(project):
    run = gate(project, "echo 42", "echo 42")
    assert run.code == 0 and "bit-identical" in run.out
    assert run.output["base_hash"] == run.output["head_hash"] and len(run.output["base_hash"]) == 32


def test_different_output_is_invalid_and_still_measured(project):
    run = gate(project, "echo a; echo sum 41", "echo a; echo sum 42")
    assert (run.code, run.output["status"]) == (3, "different")
    assert all(part in run.out for part in ["stdout, line 2, byte 8", "sum 41", "sum 42"])
    assert run.json["metrics"][0]["pairs"] >= 10


def test_accepting_the_output_lifts_the_difference(project):
    run = gate(
        project, "echo 1", "echo 2", "output: stdout", "--accept", "bench output new rounding"
    )
    assert (run.code, run.output["status"]) == (0, "different")


def test_a_side_that_disagrees_with_itself_is_not_called_changed(project):
    run = gate(project, "echo 0", "echo $$")
    assert (run.code, run.output["status"]) == (3, "non-deterministic")
    assert "head disagrees with itself" in run.out and "differs" not in run.out


def test_a_first_run_may_print_more(project):
    script = "[ -e engine ] || echo building | tee engine; echo 42"
    assert gate(project, script, script).output["status"] == "bit-identical"


@pytest.mark.parametrize(
    "head, code, words",
    [
        ("echo 1 > o/a; echo 2 > o/b", 0, "bit-identical"),
        ("echo 1 > o/a; echo 3 > o/b", 3, "o/b, line 1, byte 1"),
        ("echo 2 > o/b", 3, "o/a, which only base wrote"),
        ("echo 1 > o/a; echo 2 > o/b; touch o/c", 3, "o/c, which only head wrote"),
    ],
)
def test_files_are_compared_one_by_one(project, head, code, words):
    base = "mkdir -p o; echo 1 >> o/a; echo 2 > o/b"
    run = gate(project, base, "mkdir -p o; " + head, "output: [o]")
    assert run.code == code and words in run.out


@pytest.mark.parametrize("head", ["true", "[ -e once ] || echo 42 | tee once > out"])
@pytest.mark.parametrize("files", [{}, {"out": "42\n"}])
def test_a_file_that_this_run_did_not_write_is_never_read(project, head, files):
    run = gate(project, "echo 42 > out", head, "output: [out]", files=files)
    assert run.code == 2 and "wrote no file that matches `out`" in run.text


def test_a_folder_that_cannot_be_listed_does_not_hide_a_difference(project):
    too_deep = "/".join(["d" * 200] * 25)
    script = f"mkdir -p o/{too_deep}; echo 1 > o/a; echo %d > o/z"
    run = gate(project, script % 1, script % 2, "output: [o]")
    assert run.code == 2 and "cannot read" in run.text


def test_a_committed_file_that_is_rewritten_is_compared(project):
    run = gate(project, "echo 1 > out", "echo 2 > out", "output: [out]", files={"out": "0"})
    assert run.output["status"] == "different"


@pytest.mark.parametrize(
    "tolerance, code, status",
    [
        ("absolute: 0.5", 0, "within tolerance"),
        ("relative: 0.2", 0, "within tolerance"),
        ("absolute: 0.1", 3, "different"),
    ],
)
def test_numbers_may_differ_within_a_tolerance(project, tolerance, code, status):
    settings = f"output: stdout, tolerance: {{{tolerance}}}"
    run = gate(project, "echo x 2 100", "echo x 2.25 100.5", settings)
    assert (run.code, run.output["status"]) == (code, status)
    assert (run.output["absolute_error"], run.output["relative_error"]) == (0.5, 0.125)


def test_jitter_within_the_tolerance_is_not_non_determinism(project):
    script = "echo 1.0000$$"
    run = gate(project, script, script, "output: stdout, tolerance: {relative: 1e-3}")
    assert (run.code, run.output["status"]) == (0, "within tolerance")


def test_empty_output_is_said_to_prove_nothing(project):
    assert "proves nothing" in gate(project, "true", "true").out


@pytest.mark.parametrize("perplexity, code", [(5.92, 0), (6.5, 1)])
def test_an_accuracy_figure_is_gated_like_any_other(project, perplexity, code):
    row = '[{{"name": "perplexity", "value": {}, "unit": "ppl", "better": "lower"}}]'
    config = "benchmarks: [{name: accuracy, run: cat figure, format: json}]"
    project.commit({"noisegate.yml": config, "figure": row.format(5.91)})
    project.commit({"figure": row.format(perplexity)})
    assert project.gate().code == code
