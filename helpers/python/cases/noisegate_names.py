"""Names a case after the code that times it: `function.callee/N=1024,mode=forward`.

The variables are those that the sweep sets: the function's arguments, the targets of the loops
around the call, and plain copies of either, such as `N = input.x`. Constants and results are left
out, so a name stays the same when a size, a case or a constant changes.
"""

from __future__ import annotations

import ast
import contextlib
import dis
import enum
import functools
import inspect
import linecache
import os
import re
from collections.abc import Iterator
from types import FrameType
from typing import Any

LONGEST_VALUE = 40
MOST_ITEMS = 8
NAMES_GIVEN = os.environ["NOISEGATE_CASES"] + ".given"  # by all the processes of one run


def word(text: str) -> str:
    """Without the characters that separate the parts of an id."""
    return re.sub(r"[^\w.+\-]+", "_", text).strip("_")


def is_setting(value: Any) -> bool:
    """A temporary folder or a measured time would give a case another name in each run."""
    if isinstance(value, float):
        return float(f"{value:.4g}") == value
    return not (isinstance(value, (str, os.PathLike)) and os.path.isabs(value))


def text_of(value: Any) -> str | None:
    if isinstance(value, enum.Enum):
        return value.name
    if value is None or isinstance(value, (int, float, str, os.PathLike)):
        return str(value) if is_setting(value) else None
    if type(value).__name__ == "dtype":
        return str(value).rpartition(".")[2]
    sizes = isinstance(value, list) and all(isinstance(item, int) for item in value)
    if (sizes or isinstance(value, tuple)) and 0 < len(value) <= MOST_ITEMS:
        items = [text_of(item) for item in value]
        return "x".join(map(str, items)) if all(items) else None
    if callable(value) or inspect.ismodule(value):
        return getattr(value, "__name__", type(value).__name__)
    if isinstance(getattr(value, "shape", None), tuple) and hasattr(value, "dtype"):
        return f"{text_of(value.dtype)}_{'x'.join(map(str, value.shape))}"
    return None


def members(value: Any) -> dict[Any, Any]:
    """Of a dictionary, a data class or a namespace."""
    is_record = hasattr(value, "__dataclass_fields__") or type(value).__name__.endswith("Namespace")
    return value if isinstance(value, dict) else getattr(value, "__dict__", {}) if is_record else {}


@functools.lru_cache(maxsize=None)
def syntax_of(file: str) -> ast.AST:
    try:
        return ast.parse("".join(linecache.getlines(file)))
    except SyntaxError:
        return ast.parse("")


def names_in(node: ast.AST) -> list[str]:
    return [each.id for each in ast.walk(node) if isinstance(each, ast.Name)]


def swept_by(node: ast.AST) -> list[str]:
    """The count of `enumerate` would shift when a size is added."""
    if isinstance(node, ast.While):
        return names_in(node.test)[:1]
    found = []
    for loop in [node] if isinstance(node, ast.For) else getattr(node, "generators", []):
        counts = isinstance(loop.iter, ast.Call) and names_in(loop.iter.func) == ["enumerate"]
        found += names_in(loop.target)[counts and isinstance(loop.target, ast.Tuple):]
    return found


def copies_in(node: ast.AST) -> Iterator[tuple[str, str, object]]:
    """For `N = input.x`: the variable N, the variable input, and the member x."""
    if not isinstance(node, ast.Assign):
        return
    target, value = node.targets[0], node.value
    pairs = [(target, value)]
    if isinstance(target, ast.Tuple) and isinstance(value, ast.Tuple):
        pairs = list(zip(target.elts, value.elts))
    for left, right in pairs:
        member = None
        while isinstance(right, (ast.Attribute, ast.Subscript)):
            key = right if isinstance(right, ast.Attribute) else right.slice
            member, right = getattr(key, "attr", getattr(key, "value", None)), right.value
        if isinstance(right, ast.Name) and isinstance(left, (ast.Name, ast.Tuple)):
            yield from ((name, right.id, member) for name in names_in(left))


def statements_before(node: ast.AST, line: int) -> Iterator[ast.AST]:
    """What encloses the line, and what comes before it in those blocks, from the outside in."""
    for child in ast.iter_child_nodes(node):
        if getattr(child, "lineno", line + 1) <= line:
            encloses = line <= (getattr(child, "end_lineno", None) or 0)
            if encloses or isinstance(child, ast.Assign):
                yield child
            if encloses:
                yield from statements_before(child, line)


@functools.lru_cache(maxsize=None)
def variables_at(file: str, line: int, arguments: tuple[str, ...]) -> dict[str, set[object]]:
    """For each, the members that were copied from it."""
    found: dict[str, set[object]] = {name: set() for name in arguments}
    for node in statements_before(syntax_of(file), line):
        for name in swept_by(node):
            found.setdefault(name, set())
        for name, source, member in copies_in(node):
            if source in found:
                found[source].add(member)
                found.setdefault(name, set())
    return found


def bare(call: Any) -> Any:
    return bare(call.func) if isinstance(call, functools.partial) else call


def variables_of(frame: FrameType) -> dict[str, Any]:
    """Before Python 3.13, a function's frame keeps the copy of its variables that is made here, and
    with it tensors that the program deletes. The program may have taken that copy for its own."""
    copy = frame.f_locals
    values = {name: value for name, value in copy.items() if name[:1].isalpha()}
    in_function = frame.f_code.co_flags & inspect.CO_OPTIMIZED
    if in_function and isinstance(copy, dict) and all(each is not copy for each in copy.values()):
        copy.clear()
    return values


def settings_in(frame: FrameType) -> tuple[dict[str, str], bool]:
    """Also whether the function is a helper, which times whatever code its caller gives it."""
    code, values = frame.f_code, variables_of(frame)
    given = inspect.getargs(code)
    routines = {name for name in given.args if inspect.isroutine(bare(values.get(name)))}
    arguments = (*given.args, *filter(None, [given.varargs, given.varkw]))
    settings = {}
    for name, copied in variables_at(code.co_filename, frame.f_lineno, arguments).items():
        if name not in values or name in routines:
            continue
        whole = members(values[name]) or {name: values[name]}
        # Most of a command line is about other things, such as where the results go.
        used = [key for key in whole if key in (*code.co_names, *code.co_consts)]
        for key in used if type(values[name]).__name__ == "Namespace" else whole:
            with contextlib.suppress(Exception):  # an object may do anything when it is asked
                text = text_of(whole[key])
                if text and key not in copied:
                    settings[word(str(key))] = word(text[-LONGEST_VALUE:])
    return settings, bool(routines) or code.co_name.endswith(("comp>", "expr>", "lambda>"))


def callee_of(timed: Any) -> str:
    """A lambda is named after what it calls."""
    timed = bare(timed)
    if getattr(timed, "__name__", "") != "<lambda>":
        return str(text_of(timed))
    path: list[str] = []
    for step in dis.get_instructions(timed):
        if path and step.opname not in ("LOAD_ATTR", "LOAD_METHOD"):
            break
        if step.opname.startswith("LOAD_"):
            path.append(str(step.argval[0] if isinstance(step.argval, tuple) else step.argval))
    return ".".join(path)


def times_given(name: str) -> int:
    line = name.encode()
    with open(NAMES_GIVEN, "a+b", buffering=0) as names:
        names.write(line + b"\n")
        end = names.tell()
        names.seek(0)
        return names.read(end).splitlines().count(line)


def name_of(timed: Any, callers: list[FrameType]) -> str:
    """A name that comes again in one run is numbered."""
    settings: dict[str, str] = {}
    function = ""
    for frame in callers:
        own, is_helper = settings_in(frame)
        settings = {**own, **settings}
        script = os.path.splitext(os.path.basename(frame.f_code.co_filename))[0]
        function = script if frame.f_code.co_name == "<module>" else frame.f_code.co_name
        if not is_helper:
            break
    family = f"{word(function)}.{word(callee_of(timed)[:2 * LONGEST_VALUE])}"
    values = ",".join(f"{key}={value}" for key, value in settings.items())
    count = times_given(f"{family}/{values}")
    return "/".join(filter(None, [f"{family}#{count}" if count > 1 else family, values]))
