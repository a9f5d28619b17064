import sys

import matplotlib.pyplot as plt
import pytest

from refcell import explorer
from refcell.authoring.outputs import WIDGET


@pytest.fixture
def shown(monkeypatch):
    outputs = []
    plt.switch_backend("agg")
    monkeypatch.setattr("IPython.display.publish_display_data", lambda it, **_: outputs.append(it))
    return outputs


def draw(slope=1.0):
    """A "rising" line."""
    plt.plot([0, slope])


def test_the_controls_are_saved_with_a_still(shown):
    explorer(slope=(0, 2, 0.5))(draw)
    *_, controls, spare = shown
    assert WIDGET in controls and controls["image/png"] in spare["text/html"]
    assert 'alt="A &quot;rising&quot; line."' in spare["text/html"]


def test_without_ipywidgets_there_is_the_still_and_the_reason(shown, monkeypatch, capsys):
    monkeypatch.setitem(sys.modules, "ipywidgets", None)
    explorer(slope=(0, 2, 0.5))(draw)
    assert set(shown[0]) == {"image/png", "text/plain"}
    assert "need the package `ipywidgets`" in capsys.readouterr().out + str(shown)
