"""Options for the inbox's files, written as they are typed after `grb import`."""

import argparse
import shlex
from pathlib import Path

from grb_assets.errors import InputError
from grb_assets.pipeline.settings import ReadSettings
from grb_assets.sources import readers
from grb_assets.sources.readers import formats

SUFFIX = ".options"
_OF_A_FOLDER = f"all{SUFFIX}"


def of(path: Path, inbox: Path) -> list[Path]:
    """The files of options that apply to `path`: those of its folders, outermost first, and then its own."""
    folders = [folder for folder in reversed(path.parents) if folder.is_relative_to(inbox)]
    candidates = [*(folder / _OF_A_FOLDER for folder in folders), path.with_name(path.name + SUFFIX)]
    return [each for each in candidates if each.is_file()]


def read(path: Path, inbox: Path) -> tuple[readers.ReadOptions, bool]:
    """How `path` is read, and whether it may replace a band. Where two files give an option, the later counts."""
    parser = argparse.ArgumentParser(add_help=False, exit_on_error=False, allow_abbrev=False)
    parser.add_argument("--replace", action="store_true")
    for name in ReadSettings.model_fields:
        parser.add_argument(f"--{name.replace('_', '-')}", default=argparse.SUPPRESS)
    given = argparse.Namespace(replace=False)
    for file in of(path, inbox):
        try:
            words = shlex.split(formats.decoded(readers.load(file)), comments=True)
            if unknown := parser.parse_known_args(words, given)[1]:
                raise InputError(f"expected options such as --columns, got {unknown[0]!r}; quote a value with spaces")
        except (ValueError, argparse.ArgumentError) as error:
            raise InputError(f"{file}: {error}") from error
    values = vars(given)
    replace = values.pop("replace")
    return ReadSettings.checked(**values).options(), replace


def hint(path: Path) -> str:
    """The last line of a refused file's note."""
    return f"Options go in {path.name}{SUFFIX} beside it, or in {_OF_A_FOLDER} for the whole folder."
