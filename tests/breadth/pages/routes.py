"""Reads the routes of the dashboard and the console from their source, since no document lists them."""

import re
from collections.abc import Iterator
from pathlib import Path

SOURCE = Path(__file__).resolve().parents[3] / "shared/dashboard/src"
SITES = ["/dashboard", "/console"]


def find() -> list[str]:
    """Each as `METHOD /path`. A call of `.route` that is not understood fails an assertion."""
    found = []
    for file in sorted(SOURCE.rglob("*.rs")):
        text = file.read_text()
        assert not re.search(r"\.(nest|nest_service|route_service)\(", text), f"{file} adds routes in a new way"
        for call in re.finditer(r"\.route\(", text):
            path, handlers, *_ = _arguments(text, call.end())
            paths, methods = _paths(path, file), _methods(handlers, text)
            assert paths and methods, f"{file}: cannot read .route({path}, {handlers})"
            found += [f"{method} {path}" for path in paths for method in methods]
    return found


def _arguments(text: str, start: int) -> Iterator[str]:
    """Of the call whose parenthesis ends at `start`."""
    depth, offset = 0, start
    for token in re.finditer(r'"(?:\\.|[^"\\])*"|[(),]', text[offset:]):
        depth += {"(": 1, ")": -1}.get(token[0], 0)
        if depth < 0 or (depth == 0 and token[0] == ","):
            yield text[start : offset + token.start()].strip()
            start = offset + token.end()
        if depth < 0:
            return


def _methods(handlers: str, text: str) -> list[str]:
    if variable := re.search(rf"let {re.escape(handlers)} = (.*?);", text, re.DOTALL):
        handlers = variable[1]
    methods = re.findall(r"(?:^|\)\s*\.)(get|post|put|patch|delete|any)\(", handlers)
    return ["GET" if method == "any" else method.upper() for method in methods]


def _paths(expression: str, file: Path) -> list[str]:
    if literal := re.fullmatch(r'"(/.*)"', expression):
        return [literal[1]]
    if of_both := re.fullmatch(r'&site\.path\("(.*)"\)', expression):
        return [f"{site}/{of_both[1]}" for site in SITES]
    if formatted := re.fullmatch(r'&format!\("\{(\w+)\}(.*)"\)', expression):
        return [start + formatted[2].replace("{{", "{").replace("}}", "}") for start in _paths(formatted[1], file)]
    if constant := re.fullmatch(r"(?:\w+::)*?(?:(\w+)::)?([A-Z_]+)(?:\.path)?", expression):
        return _constant(constant[2], constant[1], file)
    text = file.read_text()
    # The first parameter of a closure, which is whatever its calls give.
    if closure := re.search(rf"let (\w+) = \|{re.escape(expression)}:", text):
        calls = re.finditer(rf"\b{closure[1]}\(", text)
        return [path for call in calls for path in _paths(next(_arguments(text, call.end())), file)]
    return []


def _constant(name: str, module: str | None, user: Path) -> list[str]:
    """Both sites have some of the same names, so the nearest definition on the user's side counts."""

    def is_console(file: Path) -> bool:
        return file.is_relative_to(SOURCE / "console")

    files = [file for file in SOURCE.rglob("*.rs") if is_console(file) == is_console(user)]
    if module:
        files = [file for file in files if module == (file.parent.name if file.stem == "mod" else file.stem)]
    definitions = {file: re.search(rf'const {name}: [^;]*?"(/[^"]*)"', file.read_text()) for file in files}
    paths = {file: definition[1] for file, definition in definitions.items() if definition}
    return [paths[user]] if user in paths else list(paths.values()) if len(paths) == 1 else []
