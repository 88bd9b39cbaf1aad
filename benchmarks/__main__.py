"""Run sections of the benchmarks, by default all but `scale`."""

import os
import sys
from importlib import import_module

SECTIONS = {
    "gaps": ("gaps", "scores", "optical"),
    "forecasts": ("forecasts", "scores", "optical", "fast_faders", "plateau_ends", "speed"),
    "plateaus": ("plateaus", "agreement", "injections", "value_of_reconstruction"),
    "posteriors": ("posteriors", "halves", "injections", "verdicts", "segments"),
    "distances": ("distances", "networks", "coverage", "plane_coverage"),
    "anchors": ("distances", "anchors"),
    "selection": ("selection", "bias", "shuffled"),
    "library": ("library_speed", "reconstruction", "papers_recipe", "plateau_fits", "distance_network", "sampling"),
    "commands": ("command_speed", "on_files", "on_a_lake", "calibration"),
    "shares": ("command_speed", "shares"),
    "scale": ("command_speed", "scale"),
}

os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
chosen = sys.argv[1:] or [name for name in SECTIONS if name != "scale"]
if unknown := set(chosen) - set(SECTIONS):
    sys.exit(f"expected sections among {', '.join(SECTIONS)}, got {', '.join(unknown)}")
for section in chosen:
    module, *functions = SECTIONS[section]
    print(f"\n## {section}\n\n| Measure | Result |\n|---|---|")
    for function in functions:
        for label, result in getattr(import_module(f"benchmarks.{module}"), function)():
            print(f"| {label} | {result} |", flush=True)
