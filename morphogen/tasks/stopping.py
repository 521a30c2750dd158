"""Ending an episode that cannot reach the fitness that it has to beat."""

from typing import Any

from morphogen.compiler import compiled_part
from morphogen.creature.brain import CONTROL_HZ, CONTROL_STEP
from morphogen.creature.geometry import Records
from morphogen.tasks.objectives import Forecast
from morphogen.tasks.state import STEPS_BETWEEN_SAMPLES

NOTHING, BY_PACE, BY_SPEED, BY_DISTANCE, BY_HEIGHT = range(5)

# At each time in s, the share of the bar that a forecast by pace must reach. They are lenient: a gait with
# long strides can take two seconds to get going, and the best children are often a little worse than their parents.
_NEEDED_BY_PACE = {0.8: 0.15, 1.2: 0.33, 1.6: 0.43, 2.2: 0.55, 3.0: 0.7}
# Other forecasts are rougher. At each share of the episode, the share of the bar that they must reach.
_NEEDED_OTHERWISE = {1 / 6: 0.08, 1 / 3: 0.3, 2 / 3: 0.5}


def forecast_method(forecast: Forecast, even_course: bool) -> int:
    """On an even floor and a straight course, a gait goes on at the pace that it has reached."""
    if forecast == "progress":
        return BY_PACE if even_course else BY_SPEED
    return BY_HEIGHT if forecast == "height" else BY_DISTANCE if forecast == "distance" else NOTHING


def checkpoints(method: int, length: int) -> dict[int, float]:
    """The steps at which an episode is checked, each with the share of the bar that its forecast must reach."""
    if method == BY_PACE:
        due = {time * CONTROL_HZ: share for time, share in _NEEDED_BY_PACE.items()}
    else:
        due = {gone * length: share for gone, share in _NEEDED_OTHERWISE.items()}
    at_samples = {round(step) + -round(step) % STEPS_BETWEEN_SAMPLES: share for step, share in due.items()}
    return {step: share for step, share in at_samples.items() if 0 < step < length}


@compiled_part
def forecast(course: Any, samples: Records) -> float:
    """What the objective will pay for the whole episode. It leaves out penalties, so it errs upward."""
    count = course["samples"]
    if course["forecast_by"] == BY_HEIGHT:
        peak = 0.0
        for index in range(count):
            peak = max(peak, samples[index]["clearance"])
        return peak
    last = samples[count - 1]
    # Samples are evenly spaced, so half time lies at one, or midway between two.
    halfway = (samples[(count - 1) // 2]["progress"] + samples[count // 2]["progress"]) / 2
    speed: float = last["progress"] / last["time"]
    pace: float = (last["progress"] - halfway) / (last["time"] / 2)
    if course["forecast_by"] == BY_SPEED:
        return min(speed, pace)
    gone: float = course["step"] / course["length"]
    mean_speed = gone * speed + (1 - gone) * pace
    return mean_speed * course["length"] * CONTROL_STEP if course["forecast_by"] == BY_DISTANCE else mean_speed
