"""The part of a report in which a click on the map, or on the front, plays that creature."""

from collections.abc import Sequence
from typing import Any

from morphogen.evaluation.outcome import Conditions
from morphogen.progress import tracked
from morphogen.runs.run import Run
from morphogen.views.films.footage import episode_film, record_upright
from morphogen.views.films.scene import Scene
from morphogen.views.pages.embedding import embedded_plot
from morphogen.views.pages.player import motion_of
from morphogen.views.plots.map import elite_chart

# Each takes up to 100 kB.
MOST_CLIPS = 250


def elite_section(run: Run, elites: list[dict[str, Any]], briefly: Conditions) -> dict[str, Any]:
    """`elites` are those of the run's summary. Of very many, only the fittest can be played."""
    figure, places = elite_chart(run)
    played = elites[:MOST_CLIPS]
    clips: list[Sequence[Scene]] = []
    numbers = {}
    for elite in tracked(played, "elites", len(played)):
        if elite["fitness"] is not None:
            robot = run.robot(elite["id"])
            numbers[elite["id"]] = len(clips)
            clips.append(episode_film(robot.body, record_upright(robot, briefly)[1], _caption(elite)).scenes)
    captions = {elite["id"]: _caption(elite) for elite in elites}
    return {
        "plot": embedded_plot(figure),
        "motion": motion_of(clips) | {"staysOnClip": True} if clips else None,
        "count": len(elites),
        "played": len(clips),
        "trials": elites[0]["held_out_trials"],
        "spots": [
            {"clip": numbers.get(identity), "caption": captions[identity]}
            | {"left": box.x0, "bottom": box.y0, "width": box.width, "height": box.height}
            for identity, box in places.items()
        ],
    }


def _caption(elite: dict[str, Any]) -> str:
    fitness = "a trial failed" if elite["fitness"] is None else f"fitness {elite['fitness']:.2f}"
    descriptors = ", ".join(f"{name.replace('_', ' ')} {value:.3g}" for name, value in elite["descriptors"].items())
    return f"elite {elite['id']}: {fitness}\n{descriptors}"
