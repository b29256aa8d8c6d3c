"""The tutorial's commands, typed in order into an empty folder, print what the page shows."""

import re
import subprocess

from conftest import NOISEGATE, ROOT


def steps(page):
    """Each command with its output. An `sh` block is one command, which prints nothing."""
    for language, text in re.findall(r"```(sh|console)\n(.*?)```", page, re.S):
        if language == "sh":
            yield text, ""
        else:
            for step in re.split(r"^\$ ", text, flags=re.M)[1:]:
                yield step.split("\n", 1)


def matches(shown, printed):
    """`…` stands for any text. The width of a column depends on times, so blanks do not count."""
    parts = (re.escape(" ".join(part.split())) for part in shown.split("…"))
    return re.fullmatch(".*".join(parts), " ".join(printed.split()))


def test_the_tutorial_shows_what_its_commands_print(env, tmp_path):
    folder = tmp_path / "primes"
    folder.mkdir()
    env["PATH"] = f"{NOISEGATE.parent}:{env['PATH']}"
    commands = list(steps((ROOT / "docs/tutorial.md").read_text()))
    assert len(commands) >= 10
    for command, shown in commands:
        done = subprocess.run(
            ["bash", "-c", command],
            cwd=folder,
            env=env,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            encoding="utf-8",
        )
        assert done.returncode == 0 and matches(shown, done.stdout), f"$ {command}\n{done.stdout}"
