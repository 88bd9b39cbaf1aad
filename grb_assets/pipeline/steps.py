"""A step runs only when its code, its settings or the content of its inputs has changed."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from safetensors.numpy import load_file, save

from grb_assets.arrays import Weights
from grb_assets.errors import explain
from grb_assets.lake.manifest import Entry, Record
from grb_assets.lake.schema import Part
from grb_assets.lake.store import Lake


@dataclass
class Output:
    """Collects what a step stores."""

    lake: Lake
    record: Record
    files: dict[str, str] = field(default_factory=dict)
    rows: dict[str, int] = field(default_factory=dict)
    notes: dict[str, Any] = field(default_factory=dict)

    def table(self, name: str, parts: Sequence[Part]) -> None:
        """Store rows of a lake table."""
        self.files[name], self.rows[name] = self.lake.put_table(self.record.owner, name, parts)

    def weights(self, role: str, weights: Weights) -> dict[str, Any]:
        """Store arrays, and give the columns that point to them."""
        data = save({name: array.copy(order="C") for name, array in weights.items()})
        self.files[role] = self.lake.put(self.record.owner, "weights.safetensors", data)
        size = sum(array.size for array in weights.values())
        return {"weights_path": f"{self.record.owner}/{self.files[role]}", "n_parameters": size}

    def figure(self, png: bytes) -> None:
        """Store the figure that Dagster shows."""
        self.files["figure"] = self.lake.put(self.record.owner, "figure.png", png)


@dataclass(frozen=True)
class Step:
    """How one entry of a record is made."""

    name: str
    code_version: str
    compute: Callable[[Output], None]
    after: tuple[str, ...] = ()
    """Entries of the same record that it reads."""
    settings: dict[str, Any] = field(default_factory=dict)
    outside: dict[str, str] = field(default_factory=dict)
    """Hashes of other inputs, by `kind:name`."""

    @property
    def asset(self) -> str:
        """The asset that the entry belongs to."""
        return self.name.partition("/")[0]

    def inputs(self, record: Record) -> dict[str, str]:
        """The current hash of each input."""
        return {name: record.entries[name].data_version for name in self.after if name in record.entries} | self.outside

    def why_stale(self, record: Record) -> str | None:
        """Why the step must run, or None if its entry is current."""
        if (entry := record.entries.get(self.name)) is None:
            return f"{self.name} has not been made"
        if entry.code_version != self.code_version:
            return f"the code of {self.name} has changed"
        for what, old, new in (
            ("setting", entry.settings, self.settings),
            ("input", entry.inputs, self.inputs(record)),
        ):
            if changed := sorted(key for key in old.keys() | new.keys() if old.get(key) != new.get(key)):
                return f"the {what} {changed[0]} of {self.name} has changed"
        return None

    def run(self, lake: Lake, record: Record) -> Entry:
        """Bring the entry up to date in `record`, which the caller commits. An entry that fails is forgotten."""
        if self.why_stale(record):
            output = Output(lake, record)
            record.entries.pop(self.name, None)
            self.compute(output)
            made = output.files, output.rows, output.notes
            record.entries[self.name] = Entry(self.code_version, self.settings, self.inputs(record), *made)
        return record.entries[self.name]


def with_upstream(asset: str, upstream: Mapping[str, Sequence[str]]) -> set[str]:
    """An asset, and all that it is made from."""
    return {asset}.union(*(with_upstream(each, upstream) for each in upstream[asset]))


def ensure(lake: Lake, owner: str, steps: Sequence[Step], request: dict[str, Any] | None = None) -> Record:
    """Run a shared result's steps, in order, and commit them together."""
    with lake.lock(owner):
        record = lake.record(owner)
        if request is not None:
            record.requests = {"": request}
        record.status, record.reason = "ok", ""
        try:
            for step in steps:
                step.run(lake, record)
        except OSError:
            raise  # A full disk says nothing against the stored results.
        except Exception as error:
            record.status, record.reason = "failed", explain(error)
            record.prune()
            lake.commit(record)
            raise
        record.prune()
        lake.commit(record)
        return record


def stored_weights(lake: Lake, record: Record, entry: str, role: str = "weights") -> Weights:
    """What `Output.weights` stored."""
    return load_file(lake.root / record.owner / record.entries[entry].files[role])
