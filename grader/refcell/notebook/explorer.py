"""Shows an explorer, which is a plot with sliders and menus.

The saved notebook keeps a still picture of it, for when no kernel is running.
"""

import base64
import inspect
import io
from collections.abc import Callable
from html import escape
from typing import Any

from refcell.notebook.display import Notice, show

Drawing = Callable[..., None]
Control = list[str] | tuple[float, float, float]

STILL = "refcell-still"
AT_REST = Notice("Explorer", "This is a still. Run the notebook to use the controls.", "quiet")
_NO_CONTROLS = Notice("Explorer", "Its controls need the package `ipywidgets`.", "quiet")
# Controls die with their kernel, and JupyterLab then shows an error in their place. This style
# swaps that error for the still, which stays hidden while the controls live and in other editors.
_DEAD = f".jp-OutputArea:has(.{STILL}):not(:has(.widget-interact))"
_SWAP = (
    f"<style>{_DEAD} .{STILL} {{display: block !important}} "
    f"{_DEAD} .jp-OutputArea-child:not(:has(.{STILL})) {{display: none}}</style>"
)


def explorer(**controls: Control) -> Callable[[Drawing], Drawing]:
    """Shows the decorated function's plot, with a menu or slider for each of its parameters.

    In `controls`, a list makes a menu and (lowest, highest, step) makes a slider. The function must
    draw one figure without showing it. Its defaults are the starting settings, and its docstring is
    the alt text.
    """

    def show_explorer(draw: Drawing) -> Drawing:
        from IPython.display import display, publish_display_data

        still, marks = _picture(draw)
        try:
            live = _live(draw, controls)
        except ModuleNotFoundError:
            publish_display_data(still, metadata=marks)
            show(_NO_CONTROLS)
            return draw
        if not hasattr(live, "_repr_mimebundle_"):  # ipywidgets 7
            display(live)
            return draw
        alt = escape(still["text/plain"])
        picture = f'<img src="data:image/png;base64,{still["image/png"]}" alt="{alt}">'
        spare = f'{_SWAP}<div class="{STILL}" style="display: none">{picture}{AT_REST.html()}</div>'
        publish_display_data(live._repr_mimebundle_() | still, metadata=marks)
        publish_display_data({"text/html": spare, "text/plain": ""})
        return draw

    return show_explorer


def _picture(draw: Drawing, **settings: Any) -> tuple[dict[str, str], dict[str, Any]]:
    """Calls `draw` with these settings, and returns the plot as (data, metadata) for display."""
    import matplotlib.pyplot as plt

    try:
        draw(**settings)
        plt.savefig(png := io.BytesIO(), format="png", bbox_inches="tight")
    finally:
        plt.close()
    alt = inspect.getdoc(draw) or ""
    data = {"image/png": base64.b64encode(png.getvalue()).decode(), "text/plain": alt}
    return data, {"image/png": {"alt": alt}, "refcell": {"explorer": True}}


def _live(draw: Drawing, controls: dict[str, Control]) -> Any:
    import ipywidgets
    from IPython.display import publish_display_data

    def widget(name: str, control: Control) -> Any:
        start = inspect.signature(draw).parameters[name].default
        shared = {"value": start, "description": name.replace("_", " ").capitalize()}
        if isinstance(control, list):
            return ipywidgets.Dropdown(options=control, **shared)
        low, high, step = control
        return ipywidgets.FloatSlider(
            min=low, max=high, step=step, continuous_update=False, **shared
        )

    def redraw(**settings: Any) -> None:
        data, marks = _picture(draw, **settings)
        publish_display_data(data, metadata=marks)

    return ipywidgets.interactive(redraw, **{name: widget(name, c) for name, c in controls.items()})
