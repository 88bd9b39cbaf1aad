import shutil
import subprocess
import sys
import zipfile
from pathlib import Path

import duckdb
import pytest

from grb_assets.lake import database
from grb_assets.lake.store import Lake
from grb_assets.pipeline.archive import Archive
from grb_assets_tests.helpers import name_of, process, results, sql

COUNT = "SELECT count(*) FROM burst_status"
HOLDER = """
import duckdb, sys
connection = duckdb.connect(sys.argv[1])
for line in sys.stdin:
    print(connection.execute(line).fetchall(), flush=True)
"""


def test_an_open_reader_keeps_its_version_and_blocks_nothing(archive):
    process(archive, [name_of(1)])
    with duckdb.connect(database.refresh(archive.lake), read_only=True) as reader:
        process(archive, [name_of(2)])
        assert sql(archive.lake, COUNT) == [(2,)]
        assert reader.execute(COUNT).fetchall() == [(1,)]
        assert reader.execute("SELECT count(DISTINCT grb) FROM reconstructed_curves").fetchall() == [(1,)]


@pytest.mark.parametrize("ending", ["closes", "is killed"])
def test_a_writers_tables_survive(archive, ending):
    process(archive, [name_of(1)])
    (path := database.refresh(archive.lake)).chmod(0o644)
    with subprocess.Popen(
        [sys.executable, "-c", HOLDER, path], stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True
    ) as holder:

        def ask(query):
            print(query, file=holder.stdin, flush=True)
            return holder.stdout.readline().strip()

        ask("CREATE TABLE mine AS SELECT 1 AS x")
        process(archive, [name_of(2)])
        assert sql(archive.lake, COUNT) == [(2,)]
        assert ask("INSERT INTO mine VALUES (2)") == "[(1,)]"
        if ending == "is killed":
            holder.kill()
    assert database.refresh(archive.lake) == path
    assert sql(archive.lake, f"SELECT sum(x), ({COUNT}) FROM mine") == [(3, 2)]
    assert [each.name for each in archive.lake.root.glob("grb*")] == ["grb.duckdb"]


def test_a_lake_can_be_moved_and_its_catalogue_deleted(archive, tmp_path):
    process(archive, [name_of(1)])
    before = results(archive.lake)
    moved = Lake.open(shutil.move(archive.lake.root, tmp_path / "it's [a] lake=1"))
    assert results(moved) == before
    (moved.root / "grb.duckdb").unlink()
    process(Archive(moved, archive.mirror), [name_of(2)])
    assert set(before) < set(results(moved))
    shutil.rmtree(moved.root / "bursts" / name_of(2))
    assert results(moved) == before and sql(moved, "SELECT count(DISTINCT grb) FROM raw_light_curves") == [(1,)]


def test_old_generations_are_removed(archive, mirror):
    counts = []
    for rows in (30, 40, 50):
        mirror.write(1, rows)
        process(archive, [name_of(1)])
        database.refresh(archive.lake)
        counts.append(len(list((archive.lake.root / "bursts" / name_of(1)).iterdir())))
    assert counts == [9] * 3  # Six tables, the weights, the figure and the manifest.


def test_a_stored_version_1_lake_opens_whole(tmp_path):
    with zipfile.ZipFile(Path(__file__).with_name("lake_v1.zip")) as stored:
        stored.extractall(tmp_path)
    counts = sql(tmp_path, "SELECT asset, sum(n_rows) FROM provenance GROUP BY 1")
    assert len(counts) == 7 and all(
        sql(tmp_path, f"SELECT count(*) FROM {asset}") == [(rows,)] for asset, rows in counts
    )
    assert sql(tmp_path, "SELECT count(DISTINCT grb), count(DISTINCT method) FROM reconstructed_curves") == [(3, 2)]
    ran = process(Archive(Lake.open(tmp_path)), ["SIMULATED00001"], method="gp")
    assert ran["SIMULATED00001"].record.status == "ok"
    assert sql(tmp_path, "SELECT count(DISTINCT method) FROM reconstructed_curves") == [(3,)]
