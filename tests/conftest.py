import pytest
from support import Project

from wordwood.native.simd import available


@pytest.fixture
def project(tmp_path):
    return Project(tmp_path / "project")


@pytest.fixture(params=available())
def simd(request, monkeypatch):
    """Runs the test on each instruction set of this CPU."""
    monkeypatch.setenv("WORDWOOD_SIMD", request.param)
    return request.param
