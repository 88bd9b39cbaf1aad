"""Options that mean the same in every command, and options made from the declared settings."""

import inspect
import os
from collections.abc import Callable
from functools import wraps
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer
from pydantic.fields import FieldInfo

from grb_assets.pipeline.settings import Settings

if TYPE_CHECKING:
    from grb_assets.pipeline.engine.environment import Environment

LakePath = Annotated[Path, typer.Option("--lake", envvar="GRB_LAKE", help="The lake's folder.")]
Mirror = Annotated[
    str | None, typer.Option(envvar="GRB_MIRROR", help="A folder or URL with the remote files, laid out as host/path.")
]
Files = Annotated[list[Path], typer.Argument(help="Light-curve files, or folders of them.")]
Force = Annotated[bool, typer.Option("--force", help="Make everything again, even what is current.")]
DEFAULT_LAKE = Path("data_lake")


def with_settings(command: Callable[..., None]) -> Callable[..., None]:
    """Turn each parameter that is a group of settings into one option a setting."""
    signature = inspect.signature(command)
    groups: dict[str, type[Settings]] = {
        name: p.annotation
        for name, p in signature.parameters.items()
        if inspect.isclass(p.annotation) and issubclass(p.annotation, Settings)
    }
    options = [_option(name, field) for group in groups.values() for name, field in group.model_fields.items()]

    @wraps(command)
    def wrapper(**values: Any) -> None:
        for name, group in groups.items():
            typed = {setting: values.pop(setting) for setting in group.model_fields}
            values[name] = group.checked(**{setting: value for setting, value in typed.items() if value is not None})
        command(**values)

    parameters = [p for name, p in signature.parameters.items() if name not in groups] + options
    wrapper.__signature__ = signature.replace(parameters=parameters)  # type: ignore[attr-defined]
    wrapper.__annotations__ = {p.name: p.annotation for p in parameters}
    return wrapper


def _option(name: str, field: FieldInfo) -> inspect.Parameter:
    """An option that is None unless it is typed, so that a setting can keep its stored value."""
    flag, default = name.replace("_", "-"), "" if field.default in (None, "") else f"  [default: {field.default}]"
    if field.annotation is bool:
        option = typer.Option(f"--{flag}/--no-{flag}", help=field.description, show_default=False)
    else:
        option = typer.Option(f"--{flag}", help=f"{field.description}{default}", show_default=False)
    annotation: Any = field.annotation
    return inspect.Parameter(
        name, inspect.Parameter.KEYWORD_ONLY, default=None, annotation=Annotated[annotation | None, option]
    )


def environment(lake: Path, mirror: str | None = None, *, create: bool = False) -> "Environment":
    """What the options name."""
    from grb_assets.lake.store import Lake
    from grb_assets.pipeline.engine.environment import Environment

    return Environment(Lake.open(lake, create=create), absolute(mirror or os.environ.get("GRB_MIRROR")))


def absolute(mirror: str | None) -> str | None:
    """A mirror that means the same from any folder."""
    return str(Path(mirror).expanduser().resolve()) if mirror and "://" not in mirror else mirror
