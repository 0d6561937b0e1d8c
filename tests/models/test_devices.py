"""Finding the GPU's libraries where pip puts them."""

import os
import subprocess
import sys

import pytest

ASKING_BY_NAME = """
import ctypes
from parapivot.models.devices import load_cublas
load_cublas()
print(ctypes.CDLL("libcublas.so.12").stand_in())
"""


@pytest.mark.skipif(sys.platform != "linux", reason="it builds a Linux library")
def test_cublas_is_found_by_its_name_with_no_library_path(tmp_path):
    library = tmp_path / "nvidia/cublas/lib/libcublas.so.12"
    library.parent.mkdir(parents=True)
    build = ["gcc", "-shared", "-x", "c", f"-Wl,-soname,{library.name}", "-o", library, "-"]
    subprocess.run(build, input="int stand_in() { return 12; }", text=True, check=True)
    places = os.pathsep.join([str(tmp_path), *sys.path])
    asked = subprocess.run([sys.executable, "-c", ASKING_BY_NAME], env={"PYTHONPATH": places}, capture_output=True)
    assert asked.stdout.strip() == b"12", asked.stderr
