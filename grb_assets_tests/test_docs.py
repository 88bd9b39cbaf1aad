import re
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import nbformat
import pytest
from nbclient import NotebookClient

from grb_assets.cli.app import app
from grb_assets.lake import reference
from grb_assets.pipeline.publish import diagram
from grb_assets_tests.helpers import compile_latex, grb, sql

ROOT = Path(__file__).parents[1]


def blocks(page, language):
    return re.findall(rf"```{language}\n(.*?)```", (ROOT / "docs" / page).read_text(), re.DOTALL)


def test_the_table_reference_is_current():
    assert (ROOT / "docs/tables.md").read_text() == reference.markdown()


def test_the_graph_is_current():
    assert (ROOT / "docs/assets.md").read_text() == diagram.markdown()


def test_every_command_is_listed():
    listed = set(re.findall(r"\| `grb ([a-z-]+)", (ROOT / "docs/commands.md").read_text()))
    assert listed == {command.name for command in app.registered_commands}


def test_links_lead_somewhere():
    for page in [ROOT / "README.md", *ROOT.glob("docs/*.md")]:
        for target, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text()):
            path = page.parent / target if target else page
            assert path.exists(), (page, target)
            headings = re.findall(r"^#+ (.*)", path.read_text(), re.MULTILINE) if anchor else [""]
            assert anchor in [re.sub(r"[^\w -]", "", each.lower()).replace(" ", "-") for each in headings], (
                page,
                anchor,
            )


@pytest.mark.parametrize("recipe", blocks("sql.md", "sql"))
def test_sql_recipes_give_rows(demo, recipe):
    assert sql(demo / "grb_demo", recipe)


def test_python_examples_run(demo, tmp_path):
    shutil.copytree(demo / "grb_demo", tmp_path / "grb_demo")
    script = "\n".join(blocks("python.md", "python"))
    done = subprocess.run([sys.executable, "-c", script], cwd=tmp_path, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    assert "erg/cm²\nok " in done.stdout and "sigma_int" in done.stdout


@pytest.mark.services
def test_the_tutorial_runs(data, tmp_path, monkeypatch):
    monkeypatch.setenv("GRB_MIRROR", str(data / "mirror"))
    for number, block in enumerate(blocks("tutorial.md", "sh")):
        if number == 2:
            (tmp_path / "data_lake/overrides.csv").write_text(blocks("tutorial.md", "csv")[0])
        output = "".join(grb(*shlex.split(line)[1:], cwd=tmp_path).stdout for line in block.splitlines())
        assert number != 2 or "(3 run, 0 already up to date)" in output
    assert (tmp_path / "paper/figures/platinum/grid.pdf").exists()
    assert "UK Swift Science Data Centre" in (tmp_path / "paper/refs.bib").read_text()
    log = compile_latex(tmp_path / "paper", blocks("tutorial.md", "latex")[0], with_bibtex=True)
    assert log.count("<use figures/") == 3 and "undefined" not in log


def test_the_notebook_runs(demo, tmp_path):
    shutil.copytree(demo / "grb_demo", tmp_path / "grb_demo")
    notebook = nbformat.read(ROOT / "examples/first_study.ipynb", 4)
    NotebookClient(notebook, timeout=600, resources={"metadata": {"path": str(tmp_path)}}).execute()
    shown = [output.get("data", {}) for cell in notebook.cells for output in cell.get("outputs", [])]
    assert sum("image/png" in each for each in shown) == 4 and (tmp_path / "plane.pdf").exists()
