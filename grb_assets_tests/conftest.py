import os
from pathlib import Path

import pytest
from filelock import FileLock
from hypothesis import settings

from grb_assets.lake.store import Lake
from grb_assets.pipeline.archive import Archive
from grb_assets_tests.helpers import Mirror, grb

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=60, database=None)
settings.load_profile("seeded")
os.environ.setdefault("OMP_NUM_THREADS", "1")
for variable in ("GRB_LAKE", "GRB_MIRROR", "GRB_POSTGRES_URL", "GRB_REDIS_URL"):
    os.environ.pop(variable, None)


@pytest.fixture(scope="session")
def data():
    """Real Swift data, whose terms do not let it into the repository."""
    folder = Path(os.environ.get("GRB_TEST_DATA", Path(__file__).parents[2] / "shared" / "data"))
    if not (folder / "mirror").is_dir():
        pytest.skip("needs real Swift data: set GRB_TEST_DATA")
    return folder


@pytest.fixture
def mirror(tmp_path):
    return Mirror.of(tmp_path / "mirror", 3)


@pytest.fixture
def archive(tmp_path, mirror):
    made = Archive(Lake.open(tmp_path / "lake", create=True), str(mirror.root))
    made.update_catalogue()
    return made


@pytest.fixture(scope="session")
def demo(tmp_path_factory):
    """A folder in which `grb demo` has run, shared by all test processes. Tests only read it."""
    base = tmp_path_factory.getbasetemp()
    folder = (base.parent if "PYTEST_XDIST_WORKER" in os.environ else base) / "demo"
    with FileLock(folder.with_suffix(".lock")):
        if not (folder / "output.txt").exists():
            folder.mkdir(exist_ok=True)
            (folder / "output.txt").write_text(grb("demo", "--bursts", 30, cwd=folder).stdout)
    return folder
