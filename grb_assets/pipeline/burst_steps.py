"""The six per-burst assets' steps: each loads, calls the library and stores."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache, partial
from pathlib import Path
from typing import Any

from grb_assets.curves import methods
from grb_assets.curves.light_curve import LightCurve
from grb_assets.curves.plateau.fit import fit_plateaus
from grb_assets.curves.plateau.window import Window
from grb_assets.curves.uncertainty import error_fractions
from grb_assets.errors import InputError, NoResultError
from grb_assets.lake.manifest import Record
from grb_assets.lake.store import Lake
from grb_assets.pipeline import curve_rows, fit_rows, population
from grb_assets.pipeline.archive import Archive
from grb_assets.pipeline.settings import BurstSettings
from grb_assets.pipeline.steps import Output, Step, stored_weights
from grb_assets.sources.readers import ReadOptions, read_bytes

RAW = "raw_light_curves"
UPSTREAM = {
    RAW: (),
    "symlog_batches": (RAW,),
    "bilstm_models": (RAW, "symlog_batches"),
    "reconstructed_curves": (RAW, "symlog_batches", "bilstm_models"),
    "plateau_fits": (RAW,),
    "uncertainty_tables": (RAW, "reconstructed_curves", "plateau_fits"),
}
CODE_VERSIONS = dict.fromkeys(UPSTREAM, "1")
"""Raise an asset's version when its numbers change. A method's own is in `curves.methods.METHODS`."""
_PER_METHOD = ("symlog_batches", "bilstm_models", "reconstructed_curves", "uncertainty_tables")


@dataclass
class Burst:
    """One burst's record, with what its steps read from outside it."""

    lake: Lake
    record: Record
    population_version: str
    window: Window
    """The user's overrides."""

    def steps(self) -> list[Step]:
        """Every step that the record's requests call for, upstream first."""
        requests = [BurstSettings(**request) for request in self.record.requests.values()]
        source = self.record.sources[-1]
        reading = {"origin": source.origin, "location": source.location, "member": source.member, **source.options}
        rise = requests[-1].rise
        steps = [
            self._step(RAW, self._raw, reading, outside={"file:sha256": source.sha256}),
            self._step("plateau_fits", partial(self._fits, rise), {"rise": rise, "window": self.window.describe()}),
        ]
        for request in requests:
            spec = methods.spec(request.method)
            own = request.only(*(name for name in spec.reads if name in BurstSettings.model_fields))
            own |= {"window": self.window.describe()} if "window" in spec.reads else {}
            network = {"asset:population_bilstm": self.population_version} if "population" in spec.reads else {}
            steps += [
                self._step("symlog_batches", partial(self._batches, request), own, request.method),
                self._step("bilstm_models", partial(self._models, request), own, request.method, network),
                self._step("reconstructed_curves", partial(self._curves, request), own, request.method, network),
                self._step("uncertainty_tables", partial(self._errors, request), request.only("seed"), request.method),
            ]
        return steps

    def _step(
        self,
        asset: str,
        compute: Callable[[Output], None],
        settings: dict[str, Any],
        method: str = "",
        outside: dict[str, str] | None = None,
    ) -> Step:
        name, *after = (f"{each}/{method}" if each in _PER_METHOD else each for each in (asset, *UPSTREAM[asset]))
        version = CODE_VERSIONS[asset] + (f".{methods.spec(method).version}" if method else "")
        return Step(name, version, compute, tuple(after), settings, outside or {})

    @cached_property
    def curves(self) -> dict[str, LightCurve]:
        """The stored raw curve, by band."""
        return {band: curve_rows.to_curve(rows) for band, rows in self._bands(RAW).items()}

    def _bands(self, entry: str) -> dict[str, curve_rows.Columns]:
        return curve_rows.by_value(self.lake.table(self.record, entry))

    def _store(self, out: Output, table: str, parts: list[dict[str, Any]]) -> None:
        out.table(table, [part | {"grb": self.record.name} for part in parts])

    def _options(self, request: BurstSettings) -> methods.Options:
        is_read = "population" in methods.spec(request.method).reads
        network = population.weights(self.lake, self.population_version) if is_read else None
        return replace(request.options(network), window=self.window)

    def _raw(self, out: Output) -> None:
        source = self.record.sources[-1]
        curves = _parsed(self.lake, source.sha256, source.location, ReadOptions(**source.options))
        if source.origin == "import":
            curves = [curve for curve in curves if curve.name == source.member]
            if not curves:
                raise InputError(f"{source.location} no longer gives a curve for {source.member}; import it again")
        else:
            curves = [replace(curve, flux_scale=source.origin) for curve in curves]
        where = {"source": Path(source.location).name if source.origin == "import" else source.location}
        self._store(out, RAW, [curve_rows.from_curve(curve) | where for curve in curves])
        if dropped := [{"reason": why, "n_rows": n} for curve in curves for why, n in curve.dropped.items()]:
            self._store(out, "dropped_rows", dropped)

    def _batches(self, request: BurstSettings, out: Output) -> None:
        parts, reasons = [], {}
        for band, curve in self.curves.items():
            try:
                batches = methods.prepare(curve.detections(), request.method, self._options(request))
                parts.append(curve_rows.from_batches(batches) | {"band": band, "method": request.method})
            except NoResultError as error:
                reasons[band] = str(error)
        self._store(out, "symlog_batches", parts)
        if reasons:
            out.notes["skipped"] = "; ".join(
                f"{band}: " * (len(self.curves) > 1) + why for band, why in reasons.items()
            )

    def _models(self, request: BurstSettings, out: Output) -> None:
        parts = []
        for band, rows in self._bands(f"symlog_batches/{request.method}").items():
            points, batches = self.curves[band].detections(), curve_rows.to_batches(rows)
            model = methods.load(request.method).train(points, batches, self._options(request))
            parts.append({"band": band, "method": request.method} | out.weights(f"weights:{band}", model))
        self._store(out, "bilstm_models", parts)

    def _curves(self, request: BurstSettings, out: Output) -> None:
        from grb_assets.plots.light_curves import preview

        results = {}
        for band, rows in self._bands(f"symlog_batches/{request.method}").items():
            model = stored_weights(self.lake, self.record, f"bilstm_models/{request.method}", f"weights:{band}")
            points, batches = self.curves[band].detections(), curve_rows.to_batches(rows)
            results[band] = methods.predict(points, batches, model, request.method, self._options(request))
        parts = [curve_rows.from_reconstruction(self.curves[band], request.method, results[band]) for band in results]
        self._store(out, "reconstructed_curves", parts)
        if results:
            fullest = max(results, key=lambda band: len(self.curves[band].time_s))
            out.figure(preview(self.curves[fullest], {request.method: results[fullest]}))

    def _fits(self, rise: bool, out: Output) -> None:
        fits = {band: fit_plateaus(curve.detections(), self.window, rise=rise) for band, curve in self.curves.items()}
        self._store(out, "plateau_fits", [fit_rows.from_fit(self.curves[b], fit) for b in fits for fit in fits[b]])

    def _errors(self, request: BurstSettings, out: Output) -> None:
        parts = []
        fits = self._bands("plateau_fits")
        for band, rows in self._bands(f"reconstructed_curves/{request.method}").items():
            points, filled = self.curves[band].detections(), curve_rows.to_reconstruction(rows)
            for fit in (fit for fit in fit_rows.to_fits(fits[band]) if fit.solution):
                keys = {"band": band, "method": request.method, "model": fit.model}
                changes = error_fractions(points, fit, filled, points.generator(request.seed, "placebo"))
                parts += [keys | vars(change) for change in changes]
        self._store(out, "uncertainty_tables", parts)


@lru_cache(maxsize=1)
def _parsed(lake: Lake, content_hash: str, location: str, options: ReadOptions) -> list[LightCurve]:
    """Cached, since one imported table can hold many bursts."""
    return read_bytes(Archive(lake).remote.kept(content_hash), location, options)
