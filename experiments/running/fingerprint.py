"""Digests of code, libraries and data, by which a stored run is known to be current."""

import ast
import hashlib
import json
import re
import sys
import sysconfig
from collections.abc import Iterable, Iterator, Mapping
from functools import cache
from importlib import metadata
from importlib.machinery import PathFinder
from importlib.util import find_spec
from itertools import islice
from pathlib import Path

from figtrack.datasets.model import Clip
from figtrack.trackers.registry import BUILT_IN, DENSE_CRF, built_in_modules, installed_plugins

PACKAGE = "figtrack"
MOST_STAMPED = 100_000  # files
INSTALLED = ("site-packages", "dist-packages")


def digest(*parts: object) -> str:
    return hashlib.sha256(json.dumps(parts, sort_keys=True, default=str).encode()).hexdigest()[:16]


def files_digest(paths: Iterable[Path]) -> str:
    """Of the files' names and contents, wherever they lie."""
    total = hashlib.sha256()
    for path in paths:
        with path.open("rb") as file:
            total.update(path.name.encode(errors="replace") + hashlib.file_digest(file, "sha256").digest())
    return total.hexdigest()[:16]


def stamp(path: Path) -> str:
    """Of the sizes and times of a file, or of a folder's files: for what is too large to read each time."""
    files = [file for file in (path, *islice(path.rglob("*"), MOST_STAMPED)) if file.is_file()]
    return digest(sorted((file.name, (found := file.stat()).st_size, found.st_mtime_ns) for file in files))


def truth_digest(clip: Clip) -> str:
    boxes = {index: box and tuple(box) for index, box in clip.boxes.items()}
    return digest(list(clip.frames.names), list(clip.masks), files_digest(clip.masks.values()), boxes, clip.objects)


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


@cache
def _providers() -> Mapping[str, list[str]]:
    """The distributions behind each top-level package. `packages_distributions` builds a path for every file."""
    providers: dict[str, list[str]] = {}
    for distribution in metadata.distributions():
        listing = distribution.read_text("RECORD") or distribution.read_text("top_level.txt") or ""
        name = re.search(r"^Name: (\S+)", distribution.read_text("METADATA") or "", re.MULTILINE)
        for package in set(re.findall(r"^\w+(?=/|\.py,|\.[\w.-]*(?:so|pyd),|$)", listing, re.MULTILINE)):
            providers.setdefault(package, []).append(name[1] if name else distribution.name)
    return providers


@cache
def library_version(name: str) -> str | None:
    if name == "python":
        return sys.version.split()[0]
    try:
        return metadata.version(name)
    except metadata.PackageNotFoundError:
        return None


def libraries_of(packages: Iterable[str]) -> dict[str, str | None]:
    """The versions of Python, of the distributions behind these packages, and of all that those require."""
    pending = [name for package in packages for name in _providers().get(package, [])]
    versions = {"python": library_version("python")}
    while pending:
        name = re.sub(r"[-_.]+", "-", pending.pop()).lower()
        if name not in versions and (version := library_version(name)):
            versions[name] = version
            pending += [re.split(r"[^\w.-]", need)[0] for need in metadata.requires(name) or [] if "extra" not in need]
    return dict(sorted(versions.items()))
