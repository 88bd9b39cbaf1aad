"""Options that mean the same in every command, and options made from the declared settings."""

import inspect
from collections.abc import Callable
from functools import wraps
from pathlib import Path
from typing import Annotated, Any

import typer

from grb_assets.pipeline.settings import Settings

LakePath = Annotated[Path, typer.Option("--lake", envvar="GRB_LAKE", help="The lake's folder.")]
Mirror = Annotated[
    str | None, typer.Option(envvar="GRB_MIRROR", help="A folder or URL with the remote files, laid out as host/path.")
]
Files = Annotated[list[Path], typer.Argument(help="Light-curve files, or folders of them.")]
DEFAULT_LAKE = Path("data_lake")


def with_settings(command: Callable[..., None]) -> Callable[..., None]:
    """Turn each parameter that is a group of settings into one option a setting."""
    signature = inspect.signature(command)
    groups: dict[str, type[Settings]] = {
        name: p.annotation
        for name, p in signature.parameters.items()
        if inspect.isclass(p.annotation) and issubclass(p.annotation, Settings)
    }
    options = [
        inspect.Parameter(
            name,
            inspect.Parameter.KEYWORD_ONLY,
            default=field.default,
            annotation=Annotated[field.annotation, typer.Option(f"--{name.replace('_', '-')}", help=field.description)],
        )
        for group in groups.values()
        for name, field in group.model_fields.items()
    ]

    @wraps(command)
    def wrapper(**values: Any) -> None:
        built = {name: g.checked(**{key: values.pop(key) for key in g.model_fields}) for name, g in groups.items()}
        command(**values, **built)

    parameters = [p for name, p in signature.parameters.items() if name not in groups] + options
    wrapper.__signature__ = signature.replace(parameters=parameters)  # type: ignore[attr-defined]
    wrapper.__annotations__ = {p.name: p.annotation for p in parameters}
    return wrapper


def absolute(mirror: str | None) -> str | None:
    """A mirror that means the same from any folder."""
    return str(Path(mirror).expanduser().resolve()) if mirror and "://" not in mirror else mirror
