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
