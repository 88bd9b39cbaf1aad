import os
import shutil

import pytest

from grb_assets.curves.light_curve import XRT_BAND
from grb_assets.pipeline.bursts import imports
from grb_assets.sources import simulator
from grb_assets.sources.readers import ReadOptions
from grb_assets_tests.helpers import FAULTS, grb, name_of, process, sql, states


def take_in(env, *paths, **options):
    result = imports.register(env, paths, ReadOptions(), **options)
    process(env, list(result.hashes))
    return result


def test_an_import_takes_the_archives_place_for_good(env, tmp_path):
    process(env, [name_of(1)])
    (own := tmp_path / "600102.qdp").write_bytes(simulator.flux_qdp(7))
    assert "--replace" in take_in(env, own).errors[0]
    assert sql(env.lake, "SELECT origin FROM raw_versions") == [("xrt",)]
    assert list(take_in(env, own, replace=True).hashes) == [name_of(1)]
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


def optical(path, bands="R", count=6):
    rows = [f"{band},{100 * 2**k},{50 / 2**k},{5 / 2**k}" for band in bands for k in range(count)]
    path.write_text("\n".join(["band,time (s),flux [mJy],flux_err", *rows]))
    return path


def bands(env):
    found = sql(env.lake, f"SELECT band, count(*) FROM raw_light_curves WHERE grb = '{name_of(1)}' GROUP BY 1")
    return {band.replace(XRT_BAND, "X"): count for band, count in found}


@pytest.mark.parametrize("has_curve", [True, False])
def test_a_new_band_joins_its_burst_offline_and_the_archive_is_still_followed(env, mirror, tmp_path, has_curve):
    mirror.write(1, 10) if has_curve else mirror.path(1).unlink()
    process(env, [name_of(1)])
    shutil.move(mirror.root, away := tmp_path / "away")
    for _ in range(2):
        assert list(take_in(env, optical(tmp_path / "GRB600102A_R.csv")).hashes) == [name_of(1)]
    assert bands(env) == {"R": 6} | ({"X": 10} if has_curve else {})
    shutil.move(away, mirror.root)
    mirror.write(1, 15)
    assert not process(env, [name_of(1)])[name_of(1)].warnings
    assert bands(env) == {"R": 6, "X": 15} and states(env, "plateau_fits") == {name_of(1): "fresh"}


def test_a_burst_that_began_as_an_optical_import_gets_the_archives_curve(env, mirror, tmp_path):
    mirror.write(1, 10)
    take_in(env, shutil.copy(FAULTS / "GRB060418_optical.csv", tmp_path / "GRB600102A_optical.csv"))
    assert bands(env) == {"R": 20}
    assert imports.join_archive(env, [name_of(1)]) == []
    process(env, [name_of(1)])
    assert bands(env) == {"R": 20, "X": 10}


def test_an_optical_file_joins_the_real_060418(data, tmp_path):
    lake = ["--lake", tmp_path / "lake"]
    grb("run", "060418", "--mirror", data / "mirror", *lake)
    said = grb("import", FAULTS / "GRB060418_optical.csv", *lake, env=os.environ | {"GRB_MIRROR": str(data / "mirror")})
    assert "20 detections in R; relative flux; times taken as s" in said.stderr
    assert sql(tmp_path / "lake", "SELECT DISTINCT band FROM raw_light_curves ORDER BY 1") == [(XRT_BAND,), ("R",)]


def test_only_the_bands_that_clash_need_replace_and_only_they_go(env, mirror, tmp_path):
    mirror.write(1, 10)
    first = optical(tmp_path / "GRB600102A_a.csv", "RV")
    assert not take_in(env, first, shutil.copy(mirror.path(1), tmp_path / "GRB600102A.qdp")).errors
    second = optical(tmp_path / "GRB600102A_b.csv", "VB", 7)
    assert "the band V" in take_in(env, second).errors[0]
    assert bands(env) == {"R": 6, "V": 6, "X": 10}
    take_in(env, second, replace=True)
    assert bands(env) == {"R": 6, "V": 7, "B": 7, "X": 10}
    assert not take_in(env, optical(second, "VB", 8)).errors
    assert bands(env) == {"R": 6, "V": 8, "B": 8, "X": 10}


def test_names_that_differ_by_a_space_stay_apart(env, tmp_path):
    rows = [f"{grb},{t},1e-{t},1e-12" for grb in ("my burst", "my_burst") for t in (8, 9)]
    (table := tmp_path / "two.csv").write_text("\n".join(["grb,time,flux,flux_err", *rows]))
    assert len(take_in(env, table).hashes) == 2 and "my_burst" in env.lake.names()
