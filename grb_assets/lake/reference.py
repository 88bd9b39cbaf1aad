"""The docs' table reference. `python -m grb_assets.lake.reference > docs/tables.md` writes it."""

from grb_assets.lake.tables import TABLES
from grb_assets.lake.views import VIEWS

_INTRODUCTION = """# Tables

`log` is base 10, and errors are 1 sigma. [SQL recipes](sql.md) shows the tables in use. This page is generated
from `grb_assets/lake/tables/` by `python -m grb_assets.lake.reference`.
"""


def markdown() -> str:
    """Every table and view."""
    parts = [_INTRODUCTION]
    for table in TABLES.values():
        rows = [
            f"| `{c.name}` | {c.type} | {c.unit} | {c.meaning.replace('|', chr(92) + '|')} |" for c in table.columns
        ]
        parts.append(
            "\n".join(
                [
                    f"## {table.name}\n\n{table.meaning}\n",
                    "| Column | Type | Unit | Meaning |\n|---|---|---|---|",
                    *rows,
                    "",
                ]
            )
        )
    return "\n".join(parts + [f"## {name} (view)\n\n{meaning}\n" for name, (meaning, _) in VIEWS.items()])


if __name__ == "__main__":
    print(markdown(), end="")
