"""The lake's format version, and the steps from each version to the next."""

from collections.abc import Callable
from pathlib import Path

FORMAT_VERSION = 1

MIGRATIONS: dict[int, Callable[[Path], None]] = {}
"""`MIGRATIONS[n]` takes the lake at a path from version n to n + 1.

The version is raised only after a step has returned, so a step must be safe to repeat after a crash.
"""
