import shutil
import subprocess
import sys

import duckdb
import pytest

from grb_assets.lake.store import Lake
from grb_assets.pipeline.engine.environment import Environment
from grb_assets.pipeline.publish import tables
from grb_assets_tests.helpers import name_of, process, results, sql

COUNT = "SELECT count(*) FROM burst_status"
HOLDER = """
import duckdb, sys
connection = duckdb.connect(sys.argv[1])
for line in sys.stdin:
    print(connection.execute(line).fetchall(), flush=True)
"""


def test_an_open_reader_keeps_its_version_and_blocks_nothing(env):
    process(env, [name_of(1)])
    with duckdb.connect(tables.publish(env.lake).path, read_only=True) as reader:
        process(env, [name_of(2)])
        assert sql(env.lake, COUNT) == [(2,)]
        assert reader.execute(COUNT).fetchall() == [(1,)]
        assert reader.execute("SELECT count(DISTINCT grb) FROM reconstructed_curves").fetchall() == [(1,)]


@pytest.mark.parametrize("ending", ["closes", "is killed"])
def test_a_writers_tables_survive(env, ending):
    process(env, [name_of(1)])
    (path := tables.publish(env.lake).path).chmod(0o644)
    with subprocess.Popen(
        [sys.executable, "-c", HOLDER, path], stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True
    ) as holder:

        def ask(query):
            print(query, file=holder.stdin, flush=True)
            return holder.stdout.readline().strip()

        ask("CREATE TABLE mine AS SELECT 1 AS x")
        process(env, [name_of(2)])
        assert sql(env.lake, COUNT) == [(2,)]
        assert ask("INSERT INTO mine VALUES (2)") == "[(1,)]"
        if ending == "is killed":
            holder.kill()
    assert tables.publish(env.lake).path == path
    assert sql(env.lake, f"SELECT sum(x), ({COUNT}) FROM mine") == [(3, 2)]
    assert [each.name for each in env.lake.root.glob("grb*")] == ["grb.duckdb"]


def test_a_lake_can_be_moved_and_its_catalogue_deleted(env, tmp_path):
    process(env, [name_of(1)])
    before = results(env.lake)
    moved = Lake.open(shutil.move(env.lake.root, tmp_path / "it's [a] lake=1"))
    assert results(moved) == before
    (moved.root / "grb.duckdb").unlink()
    process(Environment(moved, env.mirror), [name_of(2)])
    assert set(before) < set(results(moved))
    shutil.rmtree(moved.root / "bursts" / name_of(2))
    assert results(moved) == before and sql(moved, "SELECT count(DISTINCT grb) FROM raw_light_curves") == [(1,)]


def test_old_generations_are_removed(env, mirror):
    counts = []
    for rows in (30, 40, 50):
        mirror.write(1, rows)
        process(env, [name_of(1)])
        tables.publish(env.lake)
        counts.append(len(list((env.lake.root / "bursts" / name_of(1)).iterdir())))
    assert counts == [16] * 3  # Nine tables, the weights, four figures, the manifest and its spare.
