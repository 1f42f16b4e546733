"""The code and library versions that a stage's result depends on, found from its imports."""

import ast
import hashlib
from functools import cache
from importlib import metadata
from importlib.machinery import EXTENSION_SUFFIXES
from pathlib import Path

from wordwood.errors import InputError
from wordwood.native.sources import PACKAGE, kernel_digest

# Libraries that can change a number: import name → distribution.
LIBRARIES = {
    "PIL": "pillow",
    "cv2": "opencv-python-headless",
    "faiss": "faiss-cpu",
    "matplotlib": "matplotlib",
    "numpy": "numpy",
    "pandas": "pandas",
    "pillow_heif": "pillow-heif",
    "scipy": "scipy",
    "sklearn": "scikit-learn",
    "torch": "torch",
    "transformers": "transformers",
}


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


@cache
def library_version(distribution: str) -> str:
    try:
        return metadata.version(distribution)
    except metadata.PackageNotFoundError:
        return "unknown"


@cache
def _source(module: str) -> Path | None:
    top, *parts = module.split(".")
    if top != "wordwood" or not parts:
        return None
    stem = PACKAGE.joinpath(*parts)
    return next((p for p in map(stem.with_suffix, (".py", ".pyx")) if p.is_file()), None)


@cache
def _read(path: Path) -> tuple[str, list[str]]:
    if path.suffix == ".pyx":
        return _built_digest(path)[:12], []
    source = path.read_bytes()
    imports = []
    for node in ast.walk(ast.parse(source, path)):
        if isinstance(node, ast.Import):
            imports += [alias.name for alias in node.names]
        elif isinstance(node, ast.ImportFrom) and node.module:
            imports += [node.module, *(f"{node.module}.{alias.name}" for alias in node.names)]
    return hashlib.sha256(source).hexdigest()[:12], imports


def _built_digest(pyx: Path) -> str:
    digest = kernel_digest(pyx)
    built = pyx.with_name(pyx.stem + EXTENSION_SUFFIXES[0])
    if not built.exists() or digest.encode() not in built.read_bytes():
        raise InputError(f"{pyx} or its headers changed since it was compiled; run `make build`")
    return digest
