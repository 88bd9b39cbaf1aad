"""Commands that take results out of the lake, for a paper."""

import sys
import tempfile
from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from grb_assets.cli import display
from grb_assets.cli.options import DEFAULT_LAKE, LakePath, environment
from grb_assets.errors import InputError, NoResultError

if TYPE_CHECKING:
    from grb_assets.pipeline.engine.environment import Environment

_ROOM_BYTES = 1_000_000
Format = Literal["csv", "ecsv", "fits", "votable", "latex", "getdist", "arviz", "qdp", "bibtex"]
Overwrite = Annotated[bool, typer.Option("--overwrite", help="Also replace files that grb did not write.")]
_NOT_BURSTS = ("classes", "calibration", "samples", "corner", "GRB")
_USELESS_DISTANCES = "SELECT sample, verdict FROM calibration_tests WHERE test = 'distances' AND is_warning"
_PRODUCTS = {"txt": "getdist", "nc": "arviz", "qdp": "qdp", "bib": "bibtex"}


def export(
    what: Annotated[str, typer.Argument(help="A table, a query, a burst (as .qdp), `chains` or `citations`.")],
    *,
    out: Annotated[Path, typer.Option(help="The file to write: .csv .ecsv .fits .vot .tex .qdp .txt .nc or .bib.")],
    file_format: Annotated[Format | None, typer.Option("--format", help="Overrides the suffix.")] = None,
    sample: Annotated[str | None, typer.Option(help="chains: which sample, if the lake has several.")] = None,
    analysis: Annotated[str, typer.Option(help="chains: an analysis, or a cosmology such as wcdm_both.")] = "default",
    method: Annotated[str, typer.Option(help="A burst: which reconstruction.")] = "bilstm",
    band: Annotated[str | None, typer.Option(help="A burst: which band, if it has several.")] = None,
    caption: Annotated[str | None, typer.Option(help="LaTeX: the caption's first words, as plain text.")] = None,
    width_cm: Annotated[
        float, typer.Option(help="LaTeX: the text's width; a wider table is set in parts.", min=8, max=100)
    ] = 12.1,
    overwrite: Overwrite = False,
    lake: LakePath = DEFAULT_LAKE,
) -> None:
    """Write a table with its units, chains for GetDist (.txt) or ArviZ (.nc), a filled curve, or the references."""
    from grb_assets.lake import citations, latex, products
    from grb_assets.lake import export as tables
    from grb_assets.lake.store import Lake
    from grb_assets.pipeline.publish.outputs import write_exports
    from grb_assets.pipeline.publish.tables import querying, stale_in, unfresh
    from grb_assets.sources import names

    store, suffixes = Lake.open(lake), tables.FORMATS | _PRODUCTS
    if (kind := file_format or suffixes.get(out.suffix[1:].lower())) is None:
        raise InputError(f"expected --out to end in one of .{' .'.join(suffixes)}, or a --format")
    if (kind in ("getdist", "arviz")) != (what == "chains") or (kind == "bibtex") != (what == "citations"):
        raise InputError("`chains` go to .txt (GetDist) or .nc (ArviZ), `citations` to .bib, and nothing else does")
    with querying(store, what) as connection:
        named = {"getdist": "mcmc_posteriors", "arviz": "mcmc_posteriors"}.get(kind, what)
        for warning in stale_in(connection, named):
            display.note(f"warning: {warning}")
        if "hubble_diagram" in what.lower():
            for sample_name, verdict in connection.execute(_USELESS_DISTANCES).fetchall():
                display.note(f"warning: in {sample_name}, {verdict}")
        if kind == "getdist":
            contents = products.getdist_files(products.chain(connection, sample, analysis), analysis)
            files = {out.with_suffix(suffix): data for suffix, data in contents.items()}
        elif kind == "arviz":
            files = {out: products.arviz_file(products.chain(connection, sample, analysis))}
        elif kind == "bibtex":
            files = {out: citations.bibliography(connection).encode()}
            print("\n".join(citations.owed(connection)[0]))
        elif kind == "qdp":
            found, unknown = names.resolve([what], store.names())
            display.finish(unknown)
            _warn_if_behind(found, unfresh(connection))
            files = {out: products.filled_qdp(connection, found[0], method, band)}
        else:
            layout = latex.Layout(out.stem, caption, width_cm)
            files = {out: tables.table_bytes(connection, f"FROM {what}" if what.isidentifier() else what, kind, layout)}
    write_exports(files, overwrite=overwrite)
    for path in files:
        (print if path.is_file() and not path.is_symlink() else display.note)(path)


def plot(
    names: Annotated[
        list[str],
        typer.Argument(help="Bursts, `classes` (four of each), `calibration`, `samples` (side by side) or `corner`."),
    ],
    *,
    out: Annotated[Path | None, typer.Option(help="A folder. Without it, one burst's figure is also opened.")] = None,
    kind: Annotated[
        Literal["curve", "luminosity", "forecast"],
        typer.Option(help="A burst's curve with its fits, its luminosity against the other bursts', or its forecasts."),
    ] = "curve",
    method: Annotated[str | None, typer.Option(help="Show only this reconstruction.")] = None,
    sample: Annotated[str | None, typer.Option(help="corner: which sample, if the lake has several.")] = None,
    analysis: Annotated[str, typer.Option(help="corner: an analysis, or a cosmology such as wcdm_both.")] = "default",
    overwrite: Overwrite = False,
    lake: LakePath = DEFAULT_LAKE,
) -> None:
    """Draw figures as PNG and PDF, by default in LAKE/figures."""
    from grb_assets.pipeline.publish import chain_figures, figures, tables
    from grb_assets.plots import drawing
    from grb_assets.sources.names import lake_key, resolve

    env = environment(lake)
    store, paths = env.lake, []
    folder = out or _default_folder(store.root / "figures")
    overwrite = overwrite or out is None  # The lake's own folder holds figures from before they were marked.
    found, unknown = resolve([name for name in names if name not in _NOT_BURSTS], store.names())
    problems = list(map(str, unknown))
    with tables.connect(store) as connection:
        scenes = figures.scenes(connection, found)
        _warn_if_behind(scenes, tables.unfresh(connection))
        for warning in tables.stale_in(connection, "mcmc_posteriors") if {"corner", "samples"} & set(names) else ():
            display.note(f"warning: {warning}")
        problems += [
            f"{name} has no curve: {store.record(f'bursts/{name}').reason}" for name in found if name not in scenes
        ]
        for name, bands in scenes.items():
            charts, refusal = {}, ""
            for scene in bands:
                band = [lake_key(scene.curve.band)] if len(bands) > 1 else []
                stem = "-".join([name, *band] if kind == "curve" else [name, *band, kind])
                try:
                    charts[stem] = figures.chart(connection, scene, kind, method)
                except NoResultError as error:
                    refusal = str(error)
            problems += [] if charts else [refusal]
            for stem, chart in charts.items():
                paths += figures.save(drawing.figure(chart), folder / stem, overwrite=overwrite)
        for name, figure in figures.by_class(connection, method) if "classes" in names else ():
            paths += figures.save(figure, folder / name, overwrite=overwrite)
        if "corner" in names:
            name, figure = chain_figures.corner(connection, sample, analysis)
            paths += figures.save(figure, folder / name, overwrite=overwrite)
        if "samples" in names:
            paths += figures.save(chain_figures.comparison(connection), folder / "samples", overwrite=overwrite)
    if "calibration" in names:
        paths += _calibration_figures(env, folder, overwrite=overwrite)
    print("\n".join(map(str, paths)))
    if len(paths) == 2 and not out and sys.stdout.isatty():
        typer.launch(str(paths[0]))
    if not paths and not problems:
        problems.append("the lake has nothing to draw for that")
    display.finish(problems)


def _warn_if_behind(bursts: Iterable[str], reasons: dict[str, str]) -> None:
    for name in sorted(reasons.keys() & bursts):
        display.note(f"warning: the results of {name} are out of date: {reasons[name]}")


def _calibration_figures(env: "Environment", folder: Path, *, overwrite: bool) -> list[Path]:
    from grb_assets.pipeline.assets import GRAPH
    from grb_assets.pipeline.calibration.samples import SAMPLES
    from grb_assets.pipeline.engine.survey import Survey
    from grb_assets.pipeline.publish import sample_figures, status

    survey, paths = Survey(GRAPH, env), []
    for sample in survey.keys(SAMPLES):
        paths += sample_figures.write(survey, sample, folder / sample, with_pdf=True, overwrite=overwrite)
        if (summary := status.of_partition(survey, SAMPLES, sample, sample)).state != "fresh":
            display.note(f"warning: the calibration of {sample} is {summary.state}: {summary.reason}")
    return paths


def _default_folder(in_lake: Path) -> Path:
    """A folder of the lake, or else a temporary one if the lake is read-only or its disk is nearly full."""
    try:
        in_lake.mkdir(exist_ok=True)
        with tempfile.TemporaryFile(dir=in_lake) as probe:
            probe.write(bytes(_ROOM_BYTES))
            probe.flush()
    except OSError as error:
        display.note(f"warning: cannot write in {in_lake} ({error.strerror}); --out chooses another folder")
        return Path(tempfile.mkdtemp(prefix=f"grb-{in_lake.name}-"))
    return in_lake


def report(
    *,
    out: Annotated[Path | None, typer.Option(help="The site's folder, by default LAKE/report.")] = None,
    lake: LakePath = DEFAULT_LAKE,
) -> None:
    """Write the whole lake as one static site, which needs no network."""
    from grb_assets.lake.store import Lake
    from grb_assets.pipeline.publish.report import write

    store = Lake.open(lake)
    with display.progress("Drawing", store.names()) as advance:
        index = write(store, out or _default_folder(store.root / "report"), advance)
    print(f"Report: {index}")
