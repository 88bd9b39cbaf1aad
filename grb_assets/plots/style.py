"""What all matplotlib figures share. Wherever a user's matplotlibrc sets something, it stands over our choice."""

from io import BytesIO
from typing import Any

import matplotlib as mpl
from cycler import cycler
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.typing import ColorType

from grb_assets.files import FIGURE_MARK
from grb_assets.plots.charts import SERIES, Colour

_OURS: dict[Any, Any] = {
    "figure.figsize": (5.8, 5.2),
    "savefig.dpi": 180,
    "pdf.fonttype": 42,  # Journals refuse the default, Type 3.
    "legend.frameon": False,
    "legend.fontsize": "small",
    "axes.titlesize": "medium",
    "axes.prop_cycle": cycler(color=[each.value for each in SERIES]),
    "xtick.direction": "in",
    "ytick.direction": "in",
    "xtick.top": True,
    "ytick.right": True,
}
_LEGEND_COLUMN_EMS = 14


def setting(key: Any) -> Any:
    """The user's value of an rcParam, or else ours."""
    return _OURS[key] if mpl.rcParams[key] == mpl.rcParamsDefault[key] else mpl.rcParams[key]


def colour(role: Colour) -> ColorType:
    """Each of `SERIES` has its place in the colour cycle."""
    if role not in SERIES:
        return mpl.rcParams["text.color"] if role is Colour.INK else role.value
    cycle = setting("axes.prop_cycle").by_key().get("color", [mpl.rcParams["text.color"]])
    return cycle[SERIES.index(role) % len(cycle)]


def new_figure(width: float = 1, height: float = 1) -> Figure:
    """Its size is in multiples of the usual one."""
    usual_width, usual_height = setting("figure.figsize")
    return Figure(figsize=(width * usual_width, height * usual_height), layout="constrained")


def new_axes(given: Axes | None = None) -> Axes:
    """The axes that the user has given, or else those of a new figure."""
    return given or with_ticks(new_figure().add_subplot())


def with_ticks(axes: Axes) -> Axes:
    """`axes`, with ticks as journals have them."""
    axes.tick_params("x", which="both", direction=setting("xtick.direction"), top=setting("xtick.top"))
    axes.tick_params("y", which="both", direction=setting("ytick.direction"), right=setting("ytick.right"))
    return axes


def figure_of(axes: Axes) -> Figure:
    """The whole figure, even if `axes` are in a subfigure."""
    figure = axes.get_figure(root=True)
    assert figure
    return figure


def legend(axes: Axes, *, is_alone: bool = True, title: str | None = None) -> None:
    """Under the figure, clear of all data. Axes that are not alone in a figure of ours get it where there is room."""
    figure = figure_of(axes)
    look = {"frameon": setting("legend.frameon"), "fontsize": setting("legend.fontsize"), "title": title}
    look["title_fontsize"] = mpl.rcParams["legend.title_fontsize"] or look["fontsize"]
    if not is_alone:
        axes.legend(loc="best", **look)
        return
    pairs = (zip(*each.get_legend_handles_labels(), strict=True) for each in figure.axes)
    handles = {label: handle for pair in pairs for handle, label in pair}
    em_inches = mpl.font_manager.FontProperties(size=look["fontsize"]).get_size_in_points() / 72
    columns = max(1, int(figure.get_figwidth() / em_inches / _LEGEND_COLUMN_EMS))
    figure.legend(handles.values(), handles.keys(), loc="outside lower center", ncols=columns, columnspacing=1, **look)


def titled(figure: Figure, title: str) -> Figure:
    """`figure`, with a title that is shown as it is typed."""
    figure.suptitle(title, fontsize=setting("axes.titlesize"), parse_math=False, usetex=False)
    return figure


def render(figure: Figure, file_format: str = "png") -> bytes:
    """The figure's bytes, which hold no date."""
    sink = BytesIO()
    metadata = {"Creator": FIGURE_MARK, "CreationDate": None} if file_format == "pdf" else {"Software": FIGURE_MARK}
    with mpl.rc_context({key: setting(key) for key in _OURS}):
        figure.savefig(sink, format=file_format, metadata=metadata)
    return sink.getvalue()
