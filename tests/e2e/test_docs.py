"""The manual's configs load, its commands run, and its links lead somewhere."""

import json
import re
import subprocess
import textwrap

import pytest
from conftest import NOISEGATE, ROOT

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
FIXTURES = ROOT / "tests/fixtures"
BENCHMARK = "benchmarks:\n  - name: example\n    run: example\n"

# These need a GPU, GitHub or the reader's own programs. They have only to get past their options.
ELSEWHERE = re.compile(r"--gpu|attention|comment|doctor|--name ggml|--machine")


def blocks(language):
    return [
        pytest.param(text, id=f"{page.name}:{text.split()[0]}")
        for page in PAGES
        if page.name != "tutorial.md"  # test_tutorial.py runs it in a project of its own
        for found, text in re.findall(r"```(\w*)\n(.*?)```", page.read_text(), re.S)
        if re.fullmatch(language, found)
    ]


def whole_config(text):
    """A fragment's indentation says where in a config it belongs."""
    if text.startswith("      "):
        return BENCHMARK + "    phases:\n" + text
    if "\n    run:" in text and text.startswith("    "):
        return BENCHMARK.removesuffix("    run: example\n") + text
    if text.startswith("    "):
        return BENCHMARK + text
    return text if "benchmarks:" in text else text + BENCHMARK


@pytest.mark.parametrize("text", [b for b in blocks("yaml") if "steps:" not in b.values[0]])
def test_a_config_loads(project, text):
    project.commit({})
    project.write({"example.yml": whole_config(text)})
    run = project.noisegate("run", "--base", "HEAD", "--config", "example.yml")
    assert run.code == 0, run.text


def subcommands(project):
    return re.findall(r"^  (\w+)  ", project.noisegate("--help").out, re.M)


def documented_commands(project):
    for block in blocks("sh|console|"):
        yield from re.findall(
            r"^(?:\$ )?(noisegate [a-z].*)", block.values[0].replace("\\\n", ""), re.M
        )
    for name in subcommands(project):
        example = project.noisegate(name, "--help").out.partition("Example:\n")[2]
        assert f"noisegate {name}" in example
        yield textwrap.dedent(example).strip()


def furnish(project):
    """A project that has all that the examples speak of."""
    config = """\
        threshold: 900%
        benchmarks:
          - {name: decode, run: 'true', matrix: {tokens: [4096]}}
          - name: generate
            run: cat gen_1.log
            phases: {denoise: 'Total: (?<value>[\\d.]+) (?<unit>ms)'}
        """
    project.commit({"noisegate.yml": config, "gen_1.log": "Total: 15300.0 ms\n", "data": "text"})
    project.git("tag", "v1.0")
    for index in range(100):
        project.git("commit", "-q", "--allow-empty", "-m", f"Change {index}")
    project.git("tag", "v1.4")
    project.commit({"Makefile": "all:\n"})
    project.write({"micro.json": (FIXTURES / "formats/google-benchmark.json").read_bytes()})
    for shard in 1, 2:
        project.noisegate("run", "--shard", f"{shard}/2", "--json", f"shard-{shard}.json")
    for path in "result.json", "results/one.json":
        project.noisegate("run", "--json", path)
    project.noisegate("backup", "other-runner.db")


def test_every_command_runs(project):
    furnish(project)
    env = project.env | {"PATH": f"{NOISEGATE.parent}:{project.env['PATH']}"}
    commands = list(dict.fromkeys(documented_commands(project)))
    assert len(commands) > 30
    refused = []
    for index, command in enumerate(commands):
        folder = project.path
        if command.startswith("noisegate init"):
            folder = project.path.parent / f"fresh-{index}"
            project.git("worktree", "add", "-q", "--detach", folder)
            (folder / "noisegate.yml").unlink()
        done = subprocess.run(
            command, shell=True, cwd=folder, env=env, capture_output=True, text=True
        )
        misspelt = "--help`" in done.stderr or "unknown command" in done.stderr
        if misspelt or (done.returncode not in (0, 1) and not ELSEWHERE.search(command)):
            refused.append((command, done.stderr[-300:]))
    assert not refused, "\n".join(map(str, refused))


def keys_of(schema):
    if isinstance(schema, dict):
        yield from schema.get("properties", {})
    for part in schema.values() if isinstance(schema, dict) else schema:
        if isinstance(part, (dict, list)):
            yield from keys_of(part)


def test_the_reference_names_every_key(project):
    reference = (ROOT / "docs/config.md").read_text()
    keys = set(keys_of(json.loads(project.noisegate("schema").out)))
    assert "cold_cache" in keys and [key for key in keys if f"`{key}`" not in reference] == []


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_every_link_leads_somewhere(page):
    prose = re.sub(r"```.*?```|`[^`\n]*`", "", page.read_text(), flags=re.S)
    for path, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", prose):
        target = page.parent / path if path else page
        assert target.exists(), path
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text(), re.M)
            assert anchor in [re.sub(r"[^\w -]", "", h).lower().replace(" ", "-") for h in headings]


@pytest.mark.parametrize("cost, code", [(100.5, 0), (110, 1)])
def test_the_script_for_other_ci_systems_reports_and_exits_as_the_gate(project, cost, code):
    page = (ROOT / "docs/other-ci.md").read_text()
    base, head = project.commit_reporter(), project.commit({"cost": str(cost)})
    project.write({"gate.sh": re.search(r"```bash\n(.*?)```", page, re.S)[1]})
    env = project.env | {"PATH": f"{NOISEGATE.parent}:{project.env['PATH']}"}
    assert subprocess.run(["./gate.sh", base, head], cwd=project.path, env=env).returncode == code
    assert ("<failure" in (project.path / "noisegate.xml").read_text()) == bool(code)
    assert ["Pass", "Regression"][code] in (project.path / "noisegate.md").read_text()
