import os
import shutil
import subprocess
import sys
import zipfile
from pathlib import Path

ROOT = Path(__file__).parents[1]


def test_the_wheel_carries_every_file_of_the_package(tmp_path):
    source = tmp_path / "source"
    shutil.copytree(
        ROOT / "grb_assets", source / "grb_assets", symlinks=True, ignore=shutil.ignore_patterns("__pycache__")
    )
    for name in ("pyproject.toml", "README.md", "LICENSE"):
        shutil.copy(ROOT / name, source)
    wanted = {path.relative_to(source).as_posix() for path in (source / "grb_assets").rglob("*") if path.is_file()}
    build = [sys.executable, "-c", "import sys, setuptools.build_meta as b; b.build_wheel(sys.argv[1])", tmp_path]
    subprocess.run(build, cwd=source, check=True, capture_output=True)
    with zipfile.ZipFile(next(tmp_path.glob("*.whl"))) as wheel:
        assert wanted <= set(wheel.namelist())


def test_in_ci_a_real_data_test_fails_without_its_data(tmp_path):
    assert "export GRB_NO_SKIPS=1" in (ROOT / ".ci/run").read_text()
    command = [
        sys.executable,
        "-m",
        "pytest",
        "-q",
        "-p",
        "no:cacheprovider",
        "grb_assets_tests/sources/test_published_tables.py",
    ]
    for no_skips, status in (("", 0), ("1", 1)):
        environment = os.environ | {"GRB_TEST_DATA": str(tmp_path), "GRB_NO_SKIPS": no_skips}
        assert subprocess.run(command, cwd=ROOT, env=environment, capture_output=True).returncode == status
