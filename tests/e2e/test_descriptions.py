"""The man page, the completion and the schema, as they are made from the program's own help."""

import json
import re
import subprocess

import pytest
from conftest import NOISEGATE, ROOT


@pytest.fixture(scope="module")
def made(tmp_path_factory):
    folder = tmp_path_factory.mktemp("described")
    files = [folder / name for name in ("man", "bash", "zsh", "schema")]
    subprocess.run([ROOT / "packaging/describe.sh", NOISEGATE, *files], check=True)
    return folder


def complete(made, *words):
    script = 'source "$0"; COMP_WORDS=(noisegate "$@") COMP_CWORD=$#; _noisegate; echo $COMPREPLY'
    done = subprocess.run(["bash", "-c", script, made / "bash", *words], capture_output=True)
    assert not done.stderr
    return done.stdout.decode().strip()


def test_bash_completes_commands_and_their_own_options(made):
    assert complete(made, "cal") == "calibrate"
    assert complete(made, "run", "--exp") == "--expect-change"
    assert complete(made, "schema", "--") == "--help"
    assert complete(made, "report", "--exp") == ""


def test_the_man_page_has_every_command_and_option(made, project):
    page = (made / "man").read_text().replace("\\-", "-")
    commands = re.findall(r"^  ([a-z]+) ", project.noisegate("--help").out, re.M)
    assert "run" in commands
    for command in commands:
        section = page.split(f".SS noisegate {command} ")[1].split(".SS")[0]
        for option in re.findall(r"^  (--[a-z-]+)", project.noisegate(command, "--help").out, re.M):
            assert f"\\fB{option}\\fP" in section


def test_the_schema_is_the_configs(made):
    assert "benchmarks" in json.loads((made / "schema").read_text())["properties"]
