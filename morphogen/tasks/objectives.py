"""The bundled objectives. Each returns named terms, and their sum is what the episode earned."""

from morphogen.tasks.task import Objective
from morphogen.tasks.trace import Trace

Terms = dict[str, float]


def travel(trace: Trace, objective: Objective) -> Terms:
    """Mean speed toward the goal or, if that is less, the speed over the second half."""
    return {"progress": trace.speed, "unsustained": min(trace.speed_since(trace.duration / 2) - trace.speed, 0.0)}


def jump(trace: Trace, objective: Objective) -> Terms:
    """The widest gap under the whole body that both halves of the episode reach.

    Stretching upward earns nothing, and neither does one leap that the creature cannot repeat.
    """
    late = trace.times > trace.duration / 2
    peaks = [float(trace.clearance[half].max(initial=0.0)) for half in (~late, late)]
    return {"height": max(peaks), "unsustained": min(peaks) - max(peaks)}
