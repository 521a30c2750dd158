"""Live progress on standard error: a bar in a terminal, plain lines in a pipe."""

import sys
from collections import deque
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from datetime import timedelta
from statistics import fmean
from typing import TYPE_CHECKING

from rich.progress import BarColumn, MofNCompleteColumn, Progress, TextColumn, TimeRemainingColumn

from morphogen.cli.output import console, note

if TYPE_CHECKING:
    from morphogen.runs.loop import Progress as Generation

_GENERATIONS_IN_ESTIMATE = 10


@contextmanager
def evolution_progress() -> Iterator[Callable[["Generation"], None]]:
    live = sys.stderr.isatty()
    durations: deque[float] = deque(maxlen=_GENERATIONS_IN_ESTIMATE)
    columns = BarColumn(bar_width=None), TextColumn("{task.description}")
    with Progress(*columns, console=console(stderr=True), disable=not live, refresh_per_second=2) as bar:
        line = bar.add_task("scoring a generation", total=None)

        def report(progress: "Generation") -> None:
            durations.append(progress.seconds)
            left = progress.generations - progress.generations_done
            outlook = f"{timedelta(seconds=round(left * fmean(durations)))} left" if left else "final trials"
            text = (
                f"{progress.generations_done}/{progress.generations}  best {progress.best:.2f}  "
                f"species {progress.species}  genes {progress.genes}  links {progress.links}  {outlook}"
            )
            bar.update(line, description=text, completed=progress.generations_done, total=progress.generations)
            if not live:
                note(f"generation {text}")

        yield report


@contextmanager
def batch_progress() -> Iterator[Callable[[int, int], None]]:
    columns = BarColumn(), MofNCompleteColumn(), TimeRemainingColumn()
    with Progress(*columns, console=console(stderr=True), disable=not sys.stderr.isatty(), transient=True) as bar:
        line = bar.add_task("", total=None)
        yield lambda done, total: bar.update(line, completed=done, total=total)
