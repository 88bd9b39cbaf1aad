"""`gap_benchmark`: every method, on stretches hidden from the lake's own bursts."""

from functools import partial

from grb_assets.arrays import Floats, Mask, generator
from grb_assets.curves import methods
from grb_assets.curves.gaps import Score, hide_stretch, score_gap
from grb_assets.curves.light_curve import Points
from grb_assets.errors import NoResultError
from grb_assets.files import digest, sha256
from grb_assets.lake.manifest import Record
from grb_assets.lake.store import Lake
from grb_assets.pipeline import population, stored
from grb_assets.pipeline.settings import BenchmarkSettings, MethodSettings
from grb_assets.pipeline.steps import Output, Step, ensure
from grb_assets.pipeline.workers import spread
from grb_assets.sources.names import identity

OWNER = "shared/gap_benchmark"
CODE_VERSION = "1"
GAPS_PER_CURVE = 4


def make(lake: Lake, settings: BenchmarkSettings) -> Record:
    """Score the methods, leaving out the bursts that the population network has seen."""
    return ensure(lake, OWNER, [step(lake, settings)], settings.model_dump())


def step(lake: Lake, settings: BenchmarkSettings) -> Step:
    """The benchmark of the lake as it is now."""
    names = list(dict.fromkeys(name.strip() for name in settings.methods.split(",")))
    version = ".".join([CODE_VERSION, *(methods.spec(name).version for name in names)])
    seen, curves = {identity(name) for name in population.trained_on(lake)}, stored.curves(lake)
    left_out = sorted({str(c.name) for c in curves if identity(str(c.name)) in seen})
    curves = [c for c in curves if identity(str(c.name)) not in seen]

    def compute(out: Output) -> None:
        from grb_assets.plots import scores, style

        gaps = []
        for curve in curves:
            points, rng = curve.detections(), generator(settings.seed, f"{curve.name} {curve.band}")
            stretches = (hide_stretch(points, rng) for _ in range(GAPS_PER_CURVE))
            gaps += [(curve.name, points, hidden) for hidden in stretches if hidden is not None]
        if not gaps:
            raise NoResultError(f"no burst can be scored: {len(left_out)} trained the network, the rest are too sparse")
        gaps = [gaps[k] for k in sorted(generator(settings.seed, "gaps").permutation(len(gaps))[: settings.max_gaps])]
        rows = []
        for name in names:
            score = partial(_score, lake, MethodSettings(method=name, seed=settings.seed))
            few = 1 if name == "paper" else 100
            scored = dict(spread(score, list(enumerate(gaps)), worth_a_process=few, chunk=1 + few // 10))
            if results := [scored[k] for k in sorted(scored) if scored[k] is not None]:
                bursts = {gaps[k][0] for k in scored if scored[k] is not None}
                rows.append({"method": name, "n_bursts": len(bursts), "left_out": left_out, **vars(Score.of(results))})  # type: ignore[arg-type]
        out.table("gap_benchmark", rows)
        out.notes["left out, as the network was trained on them"] = ", ".join(left_out)
        out.figure(style.render(scores.gap_benchmark(rows)))

    content = digest(left_out, sha256(b"".join(c.time_s.tobytes() + c.flux.tobytes() for c in curves)))
    inputs = {"bursts:curves": content, "asset:population_bilstm": population.version(lake)}
    return Step("gap_benchmark", version, compute, settings=settings.model_dump(), outside=inputs)


def _score(
    lake: Lake, settings: MethodSettings, gap: tuple[int, tuple[str | None, Points, Mask]]
) -> tuple[int, Floats | None]:
    number, (_, points, hidden) = gap
    options = settings.options(population.weights(lake, population.version(lake)))
    try:
        filled = methods.reconstruct(points[~hidden], settings.method, options)
    except NoResultError:
        return number, None
    return number, score_gap(points[hidden], *filled.at(points.log_time[hidden]))
