"""An explorer: a figure with controls, which leaves a still picture in the saved notebook."""

import base64
import inspect
import io
from collections.abc import Callable
from html import escape
from typing import Any

from refcell.notebook.display import Notice

Drawing = Callable[..., None]
Control = list[str] | tuple[float, float, float]

STILL = "refcell-still"
AT_REST = Notice("Explorer", "This is a still. Run the notebook to use the controls.", "quiet")
# Controls die with their kernel, and JupyterLab then shows an error in their place. This style
# swaps that error for the still, which stays hidden while the controls live and in other editors.
_DEAD = f".jp-OutputArea:has(.{STILL}):not(:has(.widget-interact))"
_SWAP = (
    f"<style>{_DEAD} .{STILL} {{display: block !important}} "
    f"{_DEAD} .jp-OutputArea-child:not(:has(.{STILL})) {{display: none}}</style>"
)


def explorer(**controls: Control) -> Callable[[Drawing], Drawing]:
    """Shows the decorated function's figure, with a control for each of its parameters.

    A list is a choice, and (lowest, highest, step) is a slider. The function draws one figure
    without showing it. Its defaults are the first settings, and its docstring is the alt text.
    """

    def show_explorer(draw: Drawing) -> Drawing:
        from IPython.display import display, publish_display_data

        still, alt = base64.b64encode(_png(draw)).decode(), inspect.getdoc(draw) or ""
        forms = {"image/png": still, "text/plain": alt}
        marks = {"image/png": {"alt": alt}, "refcell": {"explorer": True}}
        try:
            live = _live(draw, controls, alt)
        except ModuleNotFoundError:
            lacking = Notice("Explorer", "Its controls need the package `ipywidgets`.", "quiet")
            publish_display_data(forms, metadata=marks)
            publish_display_data(lacking.bundle())
            return draw
        if not hasattr(live, "_repr_mimebundle_"):  # ipywidgets 7, which Colab has
            display(live)
            return draw
        picture = f'<img src="data:image/png;base64,{still}" alt="{escape(alt)}">'
        spare = f'{_SWAP}<div class="{STILL}" style="display: none">{picture}{AT_REST.html()}</div>'
        publish_display_data(live._repr_mimebundle_() | forms, metadata=marks)
        publish_display_data({"text/html": spare, "text/plain": ""})
        return draw

    return show_explorer


def _png(draw: Drawing, **settings: Any) -> bytes:
    import matplotlib.pyplot as plt

    try:
        draw(**settings)
        plt.savefig(png := io.BytesIO(), format="png", bbox_inches="tight")
    finally:
        plt.close()
    return png.getvalue()


def _live(draw: Drawing, controls: dict[str, Control], alt: str) -> Any:
    import ipywidgets
    from IPython.display import Image, display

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
        display(Image(_png(draw, **settings), alt=alt))

    return ipywidgets.interactive(redraw, **{name: widget(name, c) for name, c in controls.items()})
