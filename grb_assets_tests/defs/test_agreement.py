"""After any sequence of runs, subsets, overrides, failures and removals, Dagster, `grb status` and the tables agree."""

import random
import re
from collections import defaultdict
from dataclasses import dataclass, field

import pytest
from typer.testing import CliRunner

from grb_assets.cli.app import app
from grb_assets.curves.methods import gp
from grb_assets.defs import automation
from grb_assets_tests.helpers import BURST_ASSETS, environment, name_of, process, results, sql

NUMBERS = {name_of(number): number for number in (1, 2, 3)}
NAMES = list(NUMBERS)


@dataclass
class User:
    """Each action is a method. What the user has asked for is remembered here, apart from the product."""

    rng: random.Random
    dagster: object
    env: object
    mirror: object
    monkeypatch: object
    methods: dict = field(default_factory=lambda: defaultdict(set))
    rise: dict = field(default_factory=dict)

    def grb(self, *words):
        # Dagster closes all log handlers, and TensorFlow's would close pytest's stderr while the runner has swapped it.
        self.monkeypatch.setattr("logging.shutdown", lambda *_: None)
        return CliRunner().invoke(app, [*words, "--lake", str(self.env.lake.root)], env={"GRB_MIRROR": self.env.mirror})

    def command(self):
        names, method = self.rng.sample(NAMES, self.rng.randint(1, 3)), self.rng.choice(["linear", "gp"])
        flags = self.rng.choice([[], [], ["--force"], ["--rise"], ["--no-rise"]])
        done = self.grb("run", *names, "--method", method, *flags)
        assert "already up to date" in done.stdout, done.exception
        for name in names:
            self.methods[name].add(method)
            self.rise[name] = "--rise" in flags or (self.rise.get(name, False) and "--no-rise" not in flags)

    def launch_subset(self):
        name, assets = self.rng.choice(NAMES), self.rng.sample(BURST_ASSETS, self.rng.randint(1, 3))
        self.dagster.launch(assets, self.rng.choice([name, name[3:9]]), method="linear")
        self.methods[name].add("linear")

    def override(self):
        rows = [f"{name},{self.rng.choice([400, 700])}\n" for name in self.rng.sample(NAMES, self.rng.randint(0, 2))]
        (self.env.lake.root / "overrides.csv").write_text("grb,t_start_s\n" + "".join(rows))
        self.dagster.tick(automation.lake_changes)

    def change_archive(self):
        number, change = self.rng.randint(1, 3), self.rng.choice(["shorter", "whole", "spoilt", "gone"])
        self.mirror.write(number, 40 if change == "shorter" else None)
        if change == "spoilt":
            self.mirror.path(number).write_text("<html>")
        if change == "gone":
            self.mirror.path(number).unlink()

    def break_or_mend_gp(self):
        self.monkeypatch.undo()
        if self.rng.random() < 0.7:
            self.monkeypatch.setattr(gp, self.rng.choice(["train", "predict"]), lambda *_: 1 / 0)

    def damage_a_file(self):
        current = [
            self.env.lake.root / "bursts" / name / file
            for name in self.env.lake.names()
            for entry in self.env.lake.record(f"bursts/{name}").entries.values()
            for file in entry.files.values()
        ]
        if current:
            path = self.rng.choice(current)
            path.write_bytes(b"cut") if self.rng.random() < 0.5 else path.unlink(missing_ok=True)
            self.dagster.tick(automation.lake_changes)

    def remove(self):
        name, method = self.rng.choice(NAMES), self.rng.choice([None, "gp", "linear"])
        done = self.grb("remove", name, *(["--method", method] if method else []))
        assert (done.exit_code == 0) == (method in self.methods.get(name, ()) if method else name in self.methods)
        if method is None:
            self.methods.pop(name, None), self.rise.pop(name, None)
        elif name in self.methods:
            self.methods[name].discard(method)


def worst(states):
    """How the states of an asset's variants, or of a burst's steps, are summed up."""
    if "failed" in states:
        return "failed"
    if set(states) <= {"missing"}:
        return "missing"
    return "stale" if {"stale", "missing"} & set(states) else "fresh"


def assert_agreement(user):
    steps = sql(
        user.env.lake, f"SELECT asset, partition, state, n_rows FROM asset_status WHERE asset IN {BURST_ASSETS}"
    )
    assert {name for _, name, _, _ in steps} == set(user.methods)
    for asset in BURST_ASSETS:
        counts = dict(sql(user.env.lake, f"SELECT grb, count(*) FROM {asset} GROUP BY 1"))
        for name in NAMES:
            own = [(state, n_rows) for *key, state, n_rows in steps if key == [asset, name]]
            assert user.dagster.state(asset, name) == worst([state for state, _ in own]), (asset, name)
            assert counts.get(name, 0) == sum(n_rows for _, n_rows in own), (asset, name)
            if user.dagster.state(asset, name) == "fresh":
                assert user.dagster.shown(asset, name)["dagster/row_count"] == counts.get(name, 0)
    printed = user.grb("status", "--all").stdout
    for name in user.methods:
        (state,) = re.findall(rf"^(\w+) +[^:\n]*{name}", printed, re.MULTILINE)
        expected = worst([state for _, key, state, _ in steps if key == name])
        assert state.replace("skipped", "fresh") == expected.replace("missing", "stale")


@pytest.mark.parametrize("seed", range(4))
def test_any_sequence(seed, dagster, env, mirror, tmp_path):
    with pytest.MonkeyPatch.context() as monkeypatch:
        user = User(random.Random(seed), dagster, env, mirror, monkeypatch)
        actions = [user.command, user.launch_subset, user.override, user.change_archive, user.break_or_mend_gp]
        actions += [user.command, user.damage_a_file, user.remove]
        for action in [user.command, *user.rng.choices(actions, k=12)]:
            action()
            assert_agreement(user)

    # Once all is well again, one more run gives what a clean lake gets from the same wishes.
    for number in NUMBERS.values():
        mirror.write(number)
    clean = environment(tmp_path / "clean", mirror.root)
    if (overrides := env.lake.root / "overrides.csv").exists():
        (clean.lake.root / "overrides.csv").write_bytes(overrides.read_bytes())
    for name, methods in user.methods.items():
        methods.add("linear")
        assert user.grb("run", name, "--method", "linear").exit_code == 0
        for method in methods:
            process(clean, [name], method=method, rise=user.rise.get(name, False))
    assert_agreement(user)
    assert results(env.lake) == results(clean.lake)
