import json

import duckdb
import numpy as np
import pyarrow.parquet as pq
import pytest

from grb_assets.errors import LakeError
from grb_assets.lake import migrations, parquet
from grb_assets.lake.store import Lake
from grb_assets.lake.tables import TABLES
from grb_assets.pipeline.publish import tables
from grb_assets_tests.helpers import name_of, process

PROMISED = {
    "raw_light_curves": "grb band mode time_s flux flux_err_lo flux_err_hi is_upper_limit source quantity flux_scale",
    "symlog_batches": "grb band method batch time_s symlog_flux is_observed",
    "reconstructed_curves": "grb band method time_s log_flux log_flux_err in_gap",
    "plateau_fits": "grb band model log_ta log_ta_err log_fa log_fa_err alpha alpha_err flux_scale",
    "uncertainty_tables": "grb band method model parameter ef_before ef_after percent_change placebo_percent_change",
    "reconstructed_distances": "sample network grb z log_dl_cm log_dl_err is_extrapolated",
    "distance_covariance": "sample network grb_i grb_j covariance",
    "posterior_summary": "sample analysis parameter median sd",
    "burst_status": "grb status reason",
}


def test_any_client_finds_the_promised_columns(env):
    process(env, [name_of(1)])
    with duckdb.connect(tables.publish(env.lake).path, read_only=True) as connection:
        for table, columns in PROMISED.items():
            assert connection.sql(f"SELECT {', '.join(columns.split())} FROM {table}").columns == columns.split()
        query = "SELECT comment FROM duckdb_columns() WHERE table_name = 'raw_light_curves' AND column_name = 'time_s'"
        assert connection.execute(query).fetchone()[0].endswith("[s]")


def test_parquet_is_typed_and_named_by_content(tmp_path):
    lake, rows = Lake.open(tmp_path, create=True), [{"grb": "A", "time_s": np.array([1.0, np.nan])}]
    names = {
        lake.put("bursts/A", "raw.parquet", parquet.to_bytes(TABLES["raw_light_curves"].to_arrow(rows))) for _ in "ab"
    }
    (name,) = names
    table = pq.read_table(tmp_path / "bursts/A" / name)
    assert table.schema.equals(TABLES["raw_light_curves"].arrow_schema, check_metadata=True)
    assert table.select(["grb", "time_s"]).to_pydict() == {"grb": ["A", "A"], "time_s": [1.0, None]}


def test_newer_format_is_refused_untouched(tmp_path):
    (tmp_path / "lake.json").write_text(json.dumps({"format_version": migrations.FORMAT_VERSION + 1}))
    with pytest.raises(LakeError, match="newer than this release"):
        Lake.open(tmp_path, create=True)
    assert [path.name for path in tmp_path.iterdir()] == ["lake.json"]
