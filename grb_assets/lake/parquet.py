"""Tables as Parquet, typed by their declarations."""

from collections.abc import Iterable
from typing import TYPE_CHECKING

from grb_assets.lake.tables import TABLES

if TYPE_CHECKING:
    import pyarrow as pa


def to_bytes(rows: "pa.Table", *, is_small: bool = False) -> bytes:
    """The content of a Parquet file. A burst's few rows gain nothing from dictionaries, statistics or zstd."""
    import pyarrow as pa
    import pyarrow.parquet as pq

    sink = pa.BufferOutputStream()
    if is_small:
        pq.write_table(rows, sink, compression="snappy", use_dictionary=False, write_statistics=False)
    else:
        pq.write_table(rows, sink, compression="zstd")
    return sink.getvalue().to_pybytes()


def streamed(table: str, parts: Iterable["pa.Table"]) -> tuple[bytes, int]:
    """The content of one Parquet file of all `parts`, and its number of rows."""
    import pyarrow as pa
    import pyarrow.parquet as pq

    sink, count = pa.BufferOutputStream(), 0
    with pq.ParquetWriter(sink, TABLES[table].arrow_schema, compression="zstd") as writer:
        for part in parts:
            writer.write_table(part)
            count += len(part)
    return sink.getvalue().to_pybytes(), count


def from_bytes(data: bytes, columns: list[str] | None = None) -> "pa.Table":
    """Undo `to_bytes`, for all columns or some."""
    import pyarrow as pa
    import pyarrow.parquet as pq

    with pq.ParquetFile(pa.BufferReader(data)) as file:
        return file.read(columns, use_threads=False)


def joined(table: str, parts: list["pa.Table"]) -> "pa.Table":
    """The rows of several files of one table. A column that older files lack is NULL there."""
    import pyarrow as pa

    return pa.concat_tables([TABLES[table].arrow_schema.empty_table(), *parts], promote_options="default")
