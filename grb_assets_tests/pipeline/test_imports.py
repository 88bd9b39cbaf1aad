from grb_assets.pipeline.bursts import imports
from grb_assets.sources import simulator
from grb_assets.sources.readers import ReadOptions
from grb_assets_tests.helpers import name_of, process, sql


def take_in(env, *paths):
    result = imports.register(env, paths, ReadOptions())
    process(env, list(result.hashes))
    return result


def test_an_import_takes_the_archives_place_for_good(env, tmp_path):
    process(env, [name_of(1)])
    (own := tmp_path / "600102.qdp").write_bytes(simulator.flux_qdp(7))
    assert list(take_in(env, own).hashes) == [name_of(1)]
    own.write_text("ruined")
    assert take_in(env, own).errors
    process(env, [name_of(1)])
    assert sql(env.lake, "SELECT DISTINCT source FROM raw_light_curves") == [("600102.qdp",)]
    assert sql(env.lake, "SELECT origin, is_active FROM raw_versions ORDER BY 1") == [
        ("import", True),
        ("xrt", False),
    ]


def test_files_with_one_stem_keep_apart_across_imports(env, mirror):
    assert list(take_in(env, mirror.path(1)).hashes) == ["flux"]
    assert list(take_in(env, mirror.path(2)).hashes) == ["flux-00000002"]
    assert list(take_in(env, mirror.path(2), mirror.path(1)).hashes) == ["flux-00000002", "flux"]


def test_two_files_of_one_burst_in_the_inbox_both_stay(env):
    (inbox := env.lake.root / "inbox").mkdir()
    for number, name in enumerate(["600102_xrt.qdp", "600102_optical.qdp"]):
        (inbox / name).write_bytes(simulator.flux_qdp(number))
        take_in(env, inbox / name)
    assert env.lake.names() == [name_of(1), f"{name_of(1)}-600102_optical"]


def test_names_and_bands_in_a_table_stay_inside_the_lake(env, tmp_path):
    rows = [f"{grb},../'b,{t},1e-{t},1e-12" for grb in ("../../out", "x'); DROP TABLE t; --") for t in (8, 9)]
    (table := tmp_path / "many.csv").write_text("\n".join(["grb,band,time,flux,flux_err", *rows]))
    before = set(tmp_path.iterdir())
    names = take_in(env, table).hashes
    assert set(tmp_path.iterdir()) == before and sorted(names) == env.lake.names()
    assert sql(env.lake, "SELECT count(DISTINCT grb), min(band) FROM reconstructed_curves") == [(2, "../'b")]
