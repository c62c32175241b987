"""What all the plots share."""

from typing import Any

from matplotlib.figure import Figure

INK, MUTED, BLUE, PALE = "#1d2733", "#66727f", "#2563a8", "#cfe0f3"
COLOURS = ("#2563a8", "#c2571a", "#22805a", "#9c3d8f", "#8a6d00", "#b3304a", "#11808f", "#5a5f69")
# Users' words are text, whatever dollar signs they hold.
VERBATIM: dict[str, Any] = {"parse_math": False}


def new_figure(width: float, height: float, count: int = 1, columns: int | None = None) -> tuple[Figure, Any]:
    """With `count` panels, in one row unless `columns` is fewer."""
    figure, columns = Figure((width, height), dpi=130, layout="constrained"), columns or count
    panels = [figure.add_subplot(-(-count // columns), columns, place + 1) for place in range(count)]
    for axes in panels:
        axes.spines[["top", "right"]].set_visible(False)
        axes.spines[["left", "bottom"]].set_color("#c5ccd4")
        axes.tick_params(colors=MUTED, labelsize=9)
    return figure, panels


def short(text: str, most: int = 40) -> str:
    return text if len(text) <= most else text[: most - 1] + "…"
