import os
from pathlib import Path

import pytest
from filelock import FileLock
from hypothesis import settings

from grb_assets.sources import remote
from grb_assets_tests.helpers import Mirror, environment, grb
from grb_assets_tests.server import serve

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=60, database=None)
settings.load_profile("seeded")
os.environ.setdefault("OMP_NUM_THREADS", "1")
for variable in ("GRB_LAKE", "GRB_MIRROR", "GRB_POSTGRES_URL", "GRB_REDIS_URL"):
    os.environ.pop(variable, None)


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport(item, call):
    """With GRB_NO_SKIPS set, as in `.ci/run`, a test that skips fails."""
    report = yield
    if report.skipped and os.environ.get("GRB_NO_SKIPS"):
        report.outcome, report.longrepr = "failed", f"GRB_NO_SKIPS is set, and the test skipped: {report.longrepr}"
    return report


@pytest.fixture(scope="session", autouse=True)
def _own_cache(tmp_path_factory):
    os.environ["XDG_CACHE_HOME"] = str(tmp_path_factory.mktemp("cache"))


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
def env(tmp_path, mirror):
    return environment(tmp_path / "lake", mirror.root)


@pytest.fixture
def server(mirror, monkeypatch):
    """The mirror over loopback, for a client that gives up quickly."""
    monkeypatch.setattr(remote, "BACKOFF_S", 0.001)
    monkeypatch.setattr(remote, "READ_TIMEOUT_S", 0.3)
    monkeypatch.setattr("grb_assets.pipeline.watch.archive.PATIENCE_S", 0.5)
    remote._session.cache_clear()
    with serve(mirror.root) as running:
        monkeypatch.setattr("swifttools.ukssdc.main.APIURL", running.url)
        yield running


@pytest.fixture
def served_env(tmp_path, server):
    made = environment(tmp_path / "lake", server.url)
    server.log.clear()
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
