"""The lake: typed Parquet files, their manifest and the DuckDB catalogue."""
