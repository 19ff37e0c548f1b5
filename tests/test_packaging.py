import shutil
import subprocess
import zipfile
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
FOLDERS = {"src/edgesieve": "edgesieve"} | {
    name: f"edgesieve/{name}" for name in ("flows", "tasks", "schemas", "reports")
}


@pytest.mark.skipif(not shutil.which("uv"), reason="the wheel is built with uv")
def test_the_wheel_holds_every_source_file_and_nothing_else(tmp_path):
    expected = set()
    for folder, installed in FOLDERS.items():
        ignore = shutil.ignore_patterns("__pycache__", ".*")
        copy = shutil.copytree(ROOT / folder, tmp_path / folder, ignore=ignore)
        files = (path.relative_to(copy).as_posix() for path in copy.rglob("*") if path.is_file())
        expected |= {f"{installed}/{file}" for file in files}
    for name in ("pyproject.toml", "README.md", "LICENSE"):
        shutil.copy(ROOT / name, tmp_path)
    subprocess.run(["uv", "build", "--quiet", "--wheel"], cwd=tmp_path, check=True)
    names = zipfile.ZipFile(next(tmp_path.glob("dist/*.whl"))).namelist()
    assert {name for name in names if ".dist-info/" not in name} == expected
