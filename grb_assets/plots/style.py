"""What all figures share: colour-blind-safe colours (Okabe and Ito), and saving."""

from io import BytesIO

from matplotlib.figure import Figure

from grb_assets.files import FIGURE_MARK

BLUE, ORANGE, GREEN, RED, PURPLE, SKY, GREY = (
    "#0072B2",
    "#E69F00",
    "#009E73",
    "#D55E00",
    "#CC79A7",
    "#56B4E9",
    "#777777",
)
SERIES = (BLUE, ORANGE, GREEN, PURPLE, SKY, RED, GREY, "#000000")


def render(figure: Figure, file_format: str = "png", dpi: float = 130) -> bytes:
    """The figure's bytes, which depend on nothing but the figure."""
    sink = BytesIO()
    metadata = {"Creator": FIGURE_MARK, "CreationDate": None} if file_format == "pdf" else {"Software": FIGURE_MARK}
    figure.savefig(sink, format=file_format, dpi=dpi, metadata=metadata)
    return sink.getvalue()
