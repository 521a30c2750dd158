"""Objectives: what earns fitness. The bundled ones, and how users add their own."""

from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass
from typing import Any, Literal, Protocol, TypeVar, get_args

from morphogen.registry import Registry, broken, check_methods
from morphogen.tasks.task import ObjectiveSettings
from morphogen.tasks.trace import Trace

C = TypeVar("C", bound=Callable[..., Any])

Terms = dict[str, float]
Earnings = Mapping[str, float] | float
Need = Literal["every_step", "clearance", "parts", "work"]
"""A row for each control step, and not each sixth; `clearance`; `touch`, `positions`, `axes` and `pitch`; `work`."""
NEEDS: tuple[Need, ...] = get_args(Need)
Quantity = Literal["progress", "distance", "height"]
Forecast = Quantity | Callable[[Trace, ObjectiveSettings, float], float] | None
"""How the score of a whole episode follows from its start.

`progress` if the score is a speed toward the goal, `distance` if it is the way made, and `height` if it is a clearance;
or a function of the trace so far, the settings and the whole duration. With None, no episode is cut short.
"""


class Objective(Protocol):
    """What an episode earns, before penalties."""

    @property
    def needs(self) -> Collection[Need]:
        """What has to be recorded for it. Each costs time."""

    @property
    def forecast(self) -> Forecast: ...

    def terms(self, trace: Trace, settings: ObjectiveSettings) -> Earnings:
        """A number, or named numbers to add up."""


class Travel:
    """Mean speed toward the goal or, if that is less, the speed over the second half."""

    needs: Collection[Need] = ()
    forecast: Forecast = "progress"

    def terms(self, trace: Trace, settings: ObjectiveSettings) -> Terms:
        late_speed = trace.speed_since(trace.duration / 2)
        return {"progress": trace.speed, "unsustained": min(late_speed - trace.speed, 0.0)}


class WayMade:
    """How far toward the goal the creature has come by the end, or by the time that it drops into a pit."""

    needs: Collection[Need] = ()
    forecast: Forecast = "distance"

    def terms(self, trace: Trace, settings: ObjectiveSettings) -> Terms:
        return {"distance": float(trace.progress[-1])}


class Possession:
    """Sims's score, from 0 to 2: 1 + (d2 - d1) / (d1 + d2), for the last distances to the first object's centre.

    d1 is the creature's, and d2 the opponent's or, with none, the creature's own at the start.
    """

    needs: Collection[Need] = ()
    forecast: Forecast = None

    def terms(self, trace: Trace, settings: ObjectiveSettings) -> Terms:
        ends = [0, -1]
        prize = next(iter(trace.objects.values())).at(ends).centre
        own = trace.track.at(ends).distance_to(prize)
        other = trace.opponent.at(ends).distance_to(prize)[-1] if trace.opponent else own[0]
        return {"possession": float(2 * other / (own[-1] + other)) if own[-1] + other else 1.0}


class Jump:
    """The widest gap under the whole body that both halves of the episode reach.

    Stretching upward earns nothing, and neither does one leap that the creature cannot repeat.
    """

    needs: Collection[Need] = ("every_step", "clearance")
    forecast: Forecast = "height"

    def terms(self, trace: Trace, settings: ObjectiveSettings) -> Terms:
        late = trace.times > trace.duration / 2
        peaks = [float(trace.clearance[half].max(initial=0.0)) for half in (~late, late)]
        return {"height": max(peaks), "unsustained": min(peaks) - max(peaks)}


@dataclass(frozen=True)
class FunctionObjective:
    function: Callable[[Trace, ObjectiveSettings], Earnings]
    needs: Collection[Need]
    forecast: Forecast

    def terms(self, trace: Trace, settings: ObjectiveSettings) -> Earnings:
        return self.function(trace, settings)


# Users' own objectives cannot take these names, so a new one should not be as obvious as `distance`.
OBJECTIVES = Registry[Objective](
    __name__, "objective", {"travel": Travel(), "way-made": WayMade(), "jump": Jump(), "possession": Possession()}
)


def check_needs(needs: object, seam: str, name: str) -> None:
    if not isinstance(needs, Collection) or not set(needs) <= set(NEEDS):
        raise broken(seam, name, "needs", f"is {needs!r:.60}", f"some of {NEEDS}")


def objective(name: str, *, needs: Collection[Need] = NEEDS, forecast: Forecast = None) -> Callable[[C], C]:
    """Decorate `function(trace, settings)`, which returns a number or named terms; or a class like `Objective`."""

    def accept(code: C) -> Objective:
        made: Objective = code() if isinstance(code, type) else FunctionObjective(code, needs, forecast)
        check_methods(made, "objective", name, {"terms": "trace, settings"})
        check_needs(getattr(made, "needs", None), "objective", name)
        foretold = getattr(made, "forecast", "nothing")
        if not (foretold is None or callable(foretold) or foretold in get_args(Quantity)):
            raise broken(
                "objective",
                name,
                "forecast",
                f"is {foretold!r:.60}",
                "None, a function, 'progress', 'distance' or 'height'",
            )
        return made

    return OBJECTIVES.decorator(name, accept)
