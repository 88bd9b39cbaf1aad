import pytest

import grb_assets
from grb_assets.lake import citations, export, latex
from grb_assets.lake.tables import TABLES
from grb_assets.lake.views import VIEWS
from grb_assets_tests.helpers import compile_latex, grb

pytestmark = pytest.mark.services


def document(body, options=""):
    return rf"\documentclass[{options}]{{article}}\usepackage{{longtable}}\begin{{document}}{body}\end{{document}}"


def table(connection, query, name="table"):
    return export.table_bytes(connection, query, "latex", latex.Layout(name, None, 12.1)).decode() + r"\clearpage "


@pytest.mark.parametrize("options", ["", "12pt", "twocolumn"])
def test_every_table_compiles_and_fits_its_page(demo, tmp_path, options):
    with grb_assets.open_lake(demo / "grb_demo") as connection:
        body = "".join(table(connection, f"FROM {name} LIMIT 70", name) for name in [*TABLES, *VIEWS])
    assert "undefined" not in compile_latex(tmp_path, document(body, options))


def test_the_real_catalogue_compiles_and_fits_its_page(data, tmp_path):
    grb("run", "060418", "--mirror", data / "mirror", cwd=tmp_path)
    grb("export", "swift_catalogue", "--out", "catalogue.tex", cwd=tmp_path)
    compile_latex(tmp_path, document(r"\input{catalogue}"))
    assert "Malesani" in (tmp_path / "catalogue.tex").read_text()


def test_any_character_compiles(demo, tmp_path):
    codes = "SELECT * FROM range(1, 1100) UNION ALL SELECT * FROM range(8192, 8900) UNION ALL SELECT 128512"
    query = f'SELECT chr(range::INT) AS "[a]_$", repeat(chr(range::INT), 3) AS b FROM ({codes})'
    with grb_assets.open_lake(demo / "grb_demo") as connection:
        body = table(connection, query)
    assert r"\alpha" in body and "U+1F600" in body
    compile_latex(tmp_path, document(body))


def test_every_reference_compiles(tmp_path):
    (tmp_path / "all.bib").write_text(citations.PATH.read_text())
    compile_latex(tmp_path, document(r"\sloppy\nocite{*}\bibliographystyle{plain}\bibliography{all}"), with_bibtex=True)
    assert (tmp_path / "paper.bbl").read_text().count(r"\bibitem") == citations.PATH.read_text().count("@article")
