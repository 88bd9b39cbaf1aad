"""`gap_benchmark`: every method, on stretches hidden from the lake's own bursts."""

from dataclasses import dataclass
from functools import partial
from itertools import product
from typing import TYPE_CHECKING, Any

from grb_assets.arrays import Floats, Mask, generator
from grb_assets.curves import methods
from grb_assets.curves.forecasting.futures import CUTS_S, futures
from grb_assets.curves.gaps import Score, hide_stretch, score_gap
from grb_assets.curves.light_curve import LightCurve, Points
from grb_assets.curves.plateau import scorer
from grb_assets.errors import NoResultError
from grb_assets.pipeline.bursts.raw_light_curves import RAW_LIGHT_CURVES, curves_of_all
from grb_assets.pipeline.engine.asset import Asset
from grb_assets.pipeline.engine.inputs import Inputs
from grb_assets.pipeline.engine.output import Output
from grb_assets.pipeline.engine.scope import Scope
from grb_assets.pipeline.engine.workers import spread
from grb_assets.pipeline.population.population_bilstm import POPULATION_BILSTM
from grb_assets.pipeline.population.population_forecaster import POPULATION_FORECASTER
from grb_assets.pipeline.settings import BenchmarkSettings, method_names
from grb_assets.sources.names import identity

if TYPE_CHECKING:
    from matplotlib.figure import Figure

BENCHMARK = Scope(name="benchmark", folder="shared/gap_benchmark", op="gap_benchmark", settings=BenchmarkSettings)
GAPS_PER_CURVE = 4


@dataclass(frozen=True)
class _Gap:
    curve: LightCurve
    points: Points
    is_hidden: Mask


def _compute(inputs: Inputs, output: Output) -> None:
    settings, curves = inputs.settings, curves_of_all(inputs)
    seen = {identity(name) for name in inputs.rows(POPULATION_BILSTM)[0]["trained_on"]}
    left_out = sorted({str(curve.name) for curve in curves if identity(str(curve.name)) in seen})
    gaps = _gaps([curve for curve in curves if identity(str(curve.name)) not in seen], settings.seed, settings.max_gaps)
    if not gaps:
        raise NoResultError(f"no burst can be scored: {len(left_out)} trained the network, the rest are too sparse")

    rows = []
    for method in method_names(settings.methods):
        network = inputs.weights(POPULATION_BILSTM) if methods.spec(method).uses_population else None
        score = partial(_scores, method, methods.Options(seed=settings.seed, population=network))
        size = 1 if method == "paper" else 100
        batches = [(start, gaps[start : start + size]) for start in range(0, len(gaps), size)]
        scored = [each for _, batch in sorted(spread(score, batches, worth_a_process=1)) for each in batch]
        if scored:
            counts = {"method": method, "n_bursts": len({burst for burst, _ in scored}), "left_out": left_out}
            rows.append(counts | vars(Score.of([scores for _, scores in scored])))
    output.table("gap_benchmark", rows)
    output.table("forecast_benchmark", _forecast_rows(inputs, curves))


def _forecast_rows(inputs: Inputs, curves: list[LightCurve]) -> list[dict[str, Any]]:
    seen = {identity(name) for name in inputs.rows(POPULATION_FORECASTER)[0]["trained_on"]}
    cases = [case for curve in curves if identity(str(curve.name)) not in seen for case in futures(curve)]
    weights, rows = inputs.weights(POPULATION_FORECASTER), []
    by_method = {"network": [case.score(weights) for case in cases], "1/t": [case.score_of_rule() for case in cases]}
    for cut_s, (method, scores) in product((None, *CUTS_S), by_method.items()):
        if chosen := [score for case, score in zip(cases, scores, strict=True) if cut_s in (None, case.cut_s)]:
            row = {"method": method, "cut_s": cut_s} | vars(Score.of(chosen))
            rows.append({"n_futures": row.pop("n_gaps")} | row)
    return rows


def _gaps(curves: list[LightCurve], seed: int, most: int) -> list[_Gap]:
    gaps = []
    for curve in curves:
        points, rng = curve.detections(), generator(seed, f"{curve.name} {curve.band}")
        stretches = [hide_stretch(points, rng) for _ in range(GAPS_PER_CURVE)]
        gaps += [_Gap(curve, points, hidden) for hidden in stretches if hidden is not None]
    return [gaps[k] for k in sorted(generator(seed, "gaps").permutation(len(gaps))[:most])]


def _scores(
    method: str, options: methods.Options, batch: tuple[int, list[_Gap]]
) -> tuple[int, list[tuple[str, Floats]]]:
    """The batch's place, and the burst and scores of each gap that the method can fill."""
    place, gaps = batch
    scored = []
    for gap in gaps:
        try:
            filled = methods.reconstruct(gap.points[~gap.is_hidden], method, options.for_curve(gap.curve))
        except NoResultError:
            continue
        hidden = gap.points[gap.is_hidden]
        scored.append((str(gap.curve.name), score_gap(hidden, *filled.at(hidden.log_time))))
    return place, scored


def _shows(inputs: Inputs) -> dict[str, Any]:
    return {
        row["method"]: f"CRPS {row['crps']:.4f} dex on {row['n_gaps']} gaps; the 68% band holds {row['cover_68']:.0%}"
        for row in inputs.rows(GAP_BENCHMARK)
    }


def _draws(inputs: Inputs) -> dict[str, "Figure"]:
    from grb_assets.plots import scores

    return {"scores": scores.gap_benchmark(inputs.rows(GAP_BENCHMARK))}


GAP_BENCHMARK = Asset(
    name="gap_benchmark",
    group="reconstruction",
    scope=BENCHMARK,
    reads=(RAW_LIGHT_CURVES, POPULATION_BILSTM, POPULATION_FORECASTER, *scorer.FILES.values()),
    settings=("seed", "methods", "max_gaps"),
    variant_version=lambda settings: ".".join(methods.spec(name).version for name in method_names(settings.methods)),
    compute=_compute,
    shows=_shows,
    draws=_draws,
)
