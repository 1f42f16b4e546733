"""Every kernel gives the same bits on every path, the other architecture's included.

A driver is a C program that, for each path which `ww_supports`, runs its kernel on fixed input
and prints one line: the path's number and a checksum of the output.
"""

import os
import platform
import shutil
import subprocess
from pathlib import Path

import pytest
from support import ROOT

DRIVERS = sorted(Path(__file__).with_name("drivers").glob("*.c"))
OTHER = "aarch64" if platform.machine() == "x86_64" else "x86_64"
FLAGS = ["-O2", "-pthread", "-ffp-contract=off", "-Wno-psabi", f"-I{ROOT / 'src' / 'wordwood'}"]


def checksums(driver, program, compiler, emulator=()):
    subprocess.run([*compiler, *FLAGS, driver, "-o", program, "-lm"], check=True)
    printed = subprocess.run([*emulator, program], check=True, capture_output=True, text=True)
    return dict(line.split() for line in printed.stdout.splitlines())


@pytest.fixture(scope="module", params=DRIVERS, ids=lambda path: path.stem)
def driver(request):
    return request.param


@pytest.fixture(scope="module")
def here(driver, tmp_path_factory):
    return checksums(driver, tmp_path_factory.mktemp("native") / "here", ["cc"])


def test_all_paths_of_both_architectures_agree(driver, here, tmp_path):
    compiler, emulator = f"{OTHER}-linux-gnu-gcc", f"qemu-{OTHER}"
    if not (shutil.which(compiler) and shutil.which(emulator)):
        pytest.skip(f"needs {compiler} and {emulator}")
    there = checksums(driver, tmp_path / "there", [compiler, "-static"], [emulator, "-cpu", "max"])
    assert {"0", "1", "2"} <= here.keys() | there.keys()
    assert len({*here.values(), *there.values()}) == 1, (here, there)


def test_gcc_8_builds_kernels_that_agree(driver, here, tmp_path):
    if not (compiler := os.environ.get("WORDWOOD_GCC8")):
        pytest.skip("needs the path of GCC 8 in WORDWOOD_GCC8")
    old = checksums(driver, tmp_path / "old", [compiler, "-Werror=implicit-function-declaration"])
    assert old == here
