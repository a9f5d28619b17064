"""Records a learner's answer as plain JSON, called evidence. This runs in their own kernel."""

import json
from types import ModuleType
from typing import Any

import numpy as np

from refcell.answers import evidence
from refcell.answers.evidence import Evidence, TooLarge, is_blank, same_json
from refcell.answers.model.design import same_model_evidence
from refcell.answers.plot.points import same_plot_evidence
from refcell.errors import log
from refcell.silence import silenced

_SAME = {"model": same_model_evidence, "plot": same_plot_evidence}


def capture(answer: object) -> Evidence:
    """Describes any object as plain JSON, called its evidence. Never raises or warns."""
    with silenced():
        try:
            text = json.dumps(_from_library(answer) or evidence.plain(answer), allow_nan=False)
            if len(text) > evidence.MAX_EVIDENCE_BYTES:
                raise TooLarge
            return json.loads(text)
        except TooLarge:
            return {"type": "too-large"}
        except KeyboardInterrupt:
            raise
        except BaseException:  # the object's own methods may raise anything
            return evidence.other(answer)


def _from_library(answer: Any) -> Evidence | None:
    """Returns the evidence for a statsmodels model or a plot, or None for any other object.

    Those libraries are slow to import, so each is imported only if the answer comes from it.
    """
    libraries = _libraries_of(answer)
    try:
        if "statsmodels" in libraries:
            from refcell.answers.model.capture import capture_model

            return capture_model(answer)
        if libraries & {"matplotlib", "seaborn"}:
            from refcell.answers.plot.capture import capture_plot

            return capture_plot(answer)
    except TooLarge:
        raise
    except Exception as error:  # it may be a right answer that refcell cannot read
        log.exception("Could not capture an answer")
        return {"type": "capture-failed", "cause": f"{type(error).__name__}: {error}"[:200]}
    return None


def _libraries_of(answer: Any) -> set[str]:
    # plt.plot returns a list of lines, and plt.subplots a tuple or an array of axes.
    inside = answer.flat if type(answer) is np.ndarray else answer
    first = inside[0] if type(answer) in (list, tuple, np.ndarray) and len(inside) else answer
    modules = [ancestor.__module__ for ancestor in type(first).__mro__]
    names = [first.__name__] if isinstance(first, ModuleType) else modules
    return {name.partition(".")[0] for name in names}


def same_answer(a: Any, b: Any) -> bool:
    """True if two answers captured as JSON are the same, ignoring float noise and plot jitter."""
    try:
        if is_blank(a) or is_blank(b):
            return is_blank(a) and is_blank(b)
        if a["type"] == b["type"] and a["type"] in _SAME:
            with silenced():
                return a == b or _SAME[a["type"]](a, b)
        return same_json(a, b)
    except Exception:  # damaged evidence agrees with nothing
        return False
