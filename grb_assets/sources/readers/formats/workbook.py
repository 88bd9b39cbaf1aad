"""Excel workbooks. A sheet is read as the text that it would be saved as, so titles and rows of units work alike."""

import io
import warnings
import zipfile
from typing import Any

from grb_assets.errors import InputError
from grb_assets.sources.readers.formats import delimited
from grb_assets.sources.readers.options import check_bytes, check_rows
from grb_assets.sources.readers.table import IsHeader, Table

_MARKUP_PER_CHARACTER = 5
"""A sheet's XML is about this many times as long as its text."""


def read(data: bytes, is_header: IsHeader) -> list[Table]:
    """The tables of every sheet that has a header, or else of the first. Other sheets are comments."""
    import openpyxl

    unpacked = sum(member.file_size for member in zipfile.ZipFile(io.BytesIO(data)).infolist())
    check_bytes(unpacked // _MARKUP_PER_CHARACTER, "what it unpacks to")
    with warnings.catch_warnings(action="ignore", category=UserWarning):  # Of styles.
        book = openpyxl.load_workbook(io.BytesIO(data), read_only=True, data_only=True)
        sheets = {sheet.title: rows for sheet in book.worksheets if any(rows := _rows(sheet))}
    if not sheets:
        raise InputError("the workbook is empty")
    headed = [title for title, rows in sheets.items() if any(is_header(row.split("\t")) for row in rows[:40])]
    chosen = headed or list(sheets)[:1]
    notes = [row.strip() for title, rows in sheets.items() if title not in chosen for row in rows[:40] if row.strip()]
    tables = []
    for title in chosen:
        first, *others = delimited.read("\n".join(sheets[title]), is_header, "\t")
        first.comments = [*notes, *first.comments, *([title] if len(chosen) > 1 else [])]
        tables += [first, *others]
    return tables


def _rows(sheet: Any) -> list[str]:
    rows = []
    for row in sheet.iter_rows():
        rows.append("\t".join(map(_text, row)).rstrip("\t"))
        check_rows(len(rows) - 100)  # Titles and headers are no rows.
    return rows


def _text(cell: Any) -> str:
    if cell.value is None:
        return ""
    if isinstance(cell.value, int | float) and "%" in cell.number_format:
        return f"{100 * cell.value:.15g}%"
    return " ".join(str(cell.value).replace('"', "'").split()).removesuffix(" 00:00:00")  # A day has no hour.
