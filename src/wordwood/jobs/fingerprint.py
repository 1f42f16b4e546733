"""The code and library versions that a stage's result depends on, found from its imports."""

import re
from collections.abc import Iterator
from functools import cache
from importlib import metadata
from importlib.util import resolve_name
from pathlib import Path

from packaging.requirements import Requirement

from wordwood.native.sources import PACKAGE
from wordwood.native.staleness import source_digest

# Libraries that can change a number: import name → distribution.
LIBRARIES = {
    "PIL": "pillow",
    "cv2": "opencv-python-headless",
    "faiss": "faiss-cpu",
    "imagecodecs": "imagecodecs",
    "matplotlib": "matplotlib",
    "numpy": "numpy",
    "onnxruntime": "onnxruntime",
    "pandas": "pandas",
    "pillow_heif": "pillow-heif",
    "scipy": "scipy",
    "sklearn": "scikit-learn",
    "tifffile": "tifffile",
}
_PINS: dict[str, str] = {}
# Parsing every module would be a fifth of a run that has nothing to do. A test holds this to `ast`.
_IMPORT = re.compile(r"^ *(?:from ([\w.]+) )?import (\([^)]*\)|.*)", re.MULTILINE)


@cache
def fingerprint(*modules: str) -> tuple[dict[str, str], dict[str, str]]:
    """(digest by source file, version by library) of `modules` and all that they import.

    Imports inside functions count. Those made with `import_module` do not: code reached that
    way must be named by whoever plans the job.
    """
    code: dict[str, str] = {}
    libraries: dict[str, str] = {}
    pending = list(modules)
    while pending:
        module = pending.pop()
        if library := LIBRARIES.get(module.partition(".")[0]):
            libraries[library] = library_version(library)
        elif (path := _source(module)) and (name := str(path.relative_to(PACKAGE))) not in code:
            code[name], imports = _read(path)
            pending += imports
    return dict(sorted(code.items())), dict(sorted(libraries.items()))


def use_pins(requirements: Path) -> None:
    """Take versions from a lock file, where jobs run in an environment that is built from it."""
    for pin in map(Requirement, requirements.read_text().splitlines()):
        if pin.marker is None or pin.marker.evaluate({"python_full_version": "3.11.0"}):
            _PINS[pin.name] = str(pin.specifier).removeprefix("==")


def library_version(distribution: str) -> str:
    return _PINS.get(distribution) or _installed_version(distribution)


@cache
def _installed_version(distribution: str) -> str:
    try:
        return metadata.version(distribution)
    except metadata.PackageNotFoundError:
        return "unknown"


@cache
def _source(module: str) -> Path | None:
    top, *parts = module.split(".")
    stem = PACKAGE.joinpath(*parts)
    files = (stem / "__init__.py", stem.with_suffix(".py"), stem.with_suffix(".pyx"))
    return next(filter(Path.is_file, files), None) if top == "wordwood" else None


@cache
def _read(path: Path) -> tuple[str, list[str]]:
    """Its digest, and what loading it loads: the package that it is in, too."""
    package = ("wordwood", *path.parent.relative_to(PACKAGE).parts)
    imports = [".".join(package[:end]) for end in range(1, len(package) + 1)]
    if path.suffix == ".py":
        imports += imported(path.read_text(encoding="utf-8"), ".".join(package))
    return source_digest(path), imports


def imported(source: str, package: str) -> Iterator[str]:
    """The full names that the import statements of a module in `package` mention."""
    for origin, listed in _IMPORT.findall(re.sub("#.*", "", source)):
        names = re.findall(r"(?:^|,)[\s(]*([\w.]+)", listed)
        if origin:
            yield (origin := resolve_name(origin, package))
        yield from (f"{origin}.{name}" if origin else name for name in names)
