"""The source files that a tracker can reach through its imports, and their digests."""

import ast
import hashlib
import re
import sys
import sysconfig
from collections.abc import Iterable, Iterator
from functools import cache
from importlib.machinery import PathFinder
from importlib.util import find_spec
from pathlib import Path

from figtrack.trackers.registry import BUILT_IN, DENSE_CRF, built_in_modules, installed_plugins

PACKAGE = "figtrack"
INSTALLED = ("site-packages", "dist-packages")


def source_digest(source: str) -> str | None:
    """Of one of our modules by name, or of any other by path. None if it is gone."""
    path = _module_file(source) if source.startswith(f"{PACKAGE}.") else Path(source)
    if path is None or not path.is_file():
        return None
    return hashlib.sha256(path.read_bytes().replace(b"\r\n", b"\n")).hexdigest()[:16]


def code_of(modules: Iterable[str]) -> tuple[dict[str, str | None], set[str]]:
    """The digests of these modules and of the local ones that they import, and the other packages imported.

    Imports are read from the source, so those inside functions count too.
    """
    pending = list(modules)
    own_packages = {name.partition(".")[0] for name in pending} | {PACKAGE}
    sources, packages, seen = {}, set(), set(pending) | {PACKAGE}
    while pending:
        name = pending.pop()
        package = name.partition(".")[0]
        top = _module_file(package)
        if package not in own_packages and (package in sys.stdlib_module_names or (top and not is_local(top))):
            packages.add(package)
        if (path := _module_file(name)) is None or not (package in own_packages or is_local(path)):
            continue
        source = name if package == PACKAGE else str(path)
        sources[source] = source_digest(source)
        imported = {*_imports(path, name), *(() if package == PACKAGE else _wrapped_trackers(path))} - seen
        seen |= imported
        pending += imported
    return dict(sorted(sources.items())), packages - sys.stdlib_module_names


def is_local(path: Path) -> bool:
    """Whether a module can change without any version number changing."""
    return not (set(path.parts) & set(INSTALLED) or path.is_relative_to(sysconfig.get_path("stdlib")))


def _wrapped_trackers(path: Path) -> list[str]:
    """What a plugin may reach through `create_tracker`: any built-in tracker, and the plugins that it names."""
    text = path.read_text(errors="replace") if path.suffix == ".py" else ""
    if "create_tracker" not in text:
        return []
    modules = [module for name in BUILT_IN for module in built_in_modules(name + DENSE_CRF)]
    installed = [entry.module for name, entry in installed_plugins().items() if name in text]
    named = re.findall(r"""([^"'{}\n]+\.py):\w""", text)
    files = [str(folder / name) for name in named for folder in (Path.cwd(), path.parent)]
    return [*modules, *installed, *files]


def _module_file(name: str) -> Path | None:
    """By a module's name, or by its path."""
    found = (name, []) if Path(name).is_absolute() else _find(name)
    return Path(found[0]) if found and found[0] and Path(found[0]).is_file() else None


@cache
def _find(name: str) -> tuple[str | None, list[str]] | None:
    """A module's file and, for a package, its folders, without importing anything of a plugin's."""
    if module := sys.modules.get(name):
        return vars(module).get("__file__"), list(vars(module).get("__path__", []))
    parent, _, child = name.rpartition(".")
    if parent in ("", PACKAGE):
        spec = find_spec(name) if child else None
    else:
        above = _find(parent)
        spec = PathFinder.find_spec(child, above[1]) if above else None
    return (spec.origin, list(spec.submodule_search_locations or [])) if spec else None


def _imports(path: Path, name: str) -> Iterator[str]:
    """Every name that a file may import as a module, and the packages above each."""
    try:
        tree = ast.parse(path.read_bytes())
    except (SyntaxError, ValueError):  # a compiled extension, or a broken module that is never imported
        return
    package = name.split(".")[: None if path.stem == "__init__" else -1]
    for node in ast.walk(tree):
        if isinstance(node, ast.Import):
            found = [alias.name.split(".") for alias in node.names]
        elif isinstance(node, ast.ImportFrom):
            base = package[: len(package) - node.level + 1] if node.level else []
            found = [[*base, *filter(None, (node.module or "").split(".")), alias.name] for alias in node.names]
        elif isinstance(node, ast.Call) and node.args and _imports_by_name(node.func):
            found = [str(node.args[0].value).split(".")] if isinstance(node.args[0], ast.Constant) else []
        else:
            continue
        yield from (".".join(parts[:depth]) for parts in found for depth in range(1, len(parts) + 1))


def _imports_by_name(function: ast.expr) -> bool:
    return getattr(function, "attr", getattr(function, "id", "")) in ("import_module", "__import__")
