"""Which code and libraries made a summary."""

import platform
import shutil
import subprocess
from importlib import metadata

from wordwood.home import HOME
from wordwood.jobs.fingerprint import library_version

_ALWAYS = ("snakemake", "numpy", "h5py", "opencv-python-headless", "faiss-cpu", "scikit-learn")


def code_version() -> str:
    """The release, and in a checkout its commit, with `-dirty` where files were edited."""
    release = metadata.version("wordwood")
    if not (HOME / ".git").exists() or not shutil.which("git"):
        return release
    command = ["git", "-C", str(HOME), "describe", "--always", "--dirty", "--abbrev=12"]
    commit = subprocess.run(command, capture_output=True, text=True).stdout.strip()
    return f"{release}+{commit}" if commit else release


def libraries(used: dict[str, str]) -> dict[str, str]:
    """`used` are the versions that the study's results were made with."""
    versions = {name: library_version(name) for name in _ALWAYS} | used
    return {"python": platform.python_version()} | dict(sorted(versions.items()))
