import ast
from importlib.util import resolve_name

import pytest

from wordwood.jobs import fingerprint as fingerprints

FILES = {
    "__init__.py": "",
    "a/__init__.py": "import numpy\nfrom . import on_load",
    "a/on_load.py": "",
    "a/job.py": "def run():\n    from .near import x\n    from ..b import far",
    "a/near.py": "import json",
    "a/unused.py": "import scipy",
    "b/__init__.py": "",
    "b/far.py": "",
}


@pytest.fixture
def package(tmp_path, monkeypatch):
    for name, text in FILES.items():
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_text(text)
    monkeypatch.setattr(fingerprints, "PACKAGE", tmp_path)
    for name in ("fingerprint", "_source", "_read"):
        monkeypatch.setattr(fingerprints, name, getattr(fingerprints, name).__wrapped__)


def test_packages_and_relative_imports_count(package):
    code, libraries = fingerprints.fingerprint("wordwood.a.job")
    assert set(code) == set(FILES) - {"a/unused.py"}
    assert list(libraries) == ["numpy"]


def test_every_import_that_python_sees_is_found_and_no_other():
    for path in fingerprints.PACKAGE.rglob("*.py"):
        source, expected = path.read_text(encoding="utf-8"), set()
        package = ".".join(path.parent.relative_to(fingerprints.PACKAGE.parent).parts)
        for node in ast.walk(ast.parse(source)):
            if isinstance(node, ast.Import):
                expected |= {alias.name for alias in node.names}
            elif isinstance(node, ast.ImportFrom):
                module = resolve_name("." * node.level + (node.module or ""), package)
                expected |= {module, *(f"{module}.{alias.name}" for alias in node.names)}
        assert set(fingerprints.imported(source, package)) == expected, path
