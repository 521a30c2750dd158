"""Live progress on standard error: a bar in a terminal, plain lines in a pipe. Short jobs show none."""

import sys
import threading
import time
from collections import deque
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from datetime import timedelta
from statistics import median_low
from typing import TYPE_CHECKING, NamedTuple

from morphogen.cli.output import cell_text, console, note

if TYPE_CHECKING:
    from rich.progress import Progress

    from morphogen.runs.loop import Generation

_TICK = 0.5
_SECONDS_BEFORE_SHOWING, _SECONDS_BETWEEN_LINES = 2.0, 5.0
_GENERATIONS_IN_ESTIMATE = 10
_STEPS_SHOWN = 7


class _Job(NamedTuple):
    text: str
    done: int
    total: int
    counts: bool
    """Whether its text is a plain count. Any other is a line of its own, which is not repeated."""


class Display:
    """Shows the outermost job that is under way. It ticks by itself, so one long step is not silent either."""

    def __init__(self) -> None:
        self._jobs: dict[str, _Job] = {}
        self._due = 0.0
        self._bar: Progress | None = None
        self._lock = threading.Lock()

    @contextmanager
    def showing(self) -> Iterator[None]:
        ended = threading.Event()

        def tick() -> None:
            while not ended.wait(_TICK):
                self._show()

        threading.Thread(target=tick, daemon=True).start()
        try:
            yield
        finally:
            ended.set()
            self.clear()

    def update(self, what: str, done: int, total: int, text: str = "") -> None:
        """A job with its own `text` is shown at once."""
        with self._lock:
            if text or not self._jobs:
                self._due = time.monotonic() + (0.0 if text else _SECONDS_BEFORE_SHOWING)
            self._jobs[what] = _Job(text or f"{what}: {done} of {total}", done, total, not text)
        if text:
            self._show(what)
        with self._lock:
            if done >= total:
                del self._jobs[what]
        if not self._jobs:
            self.clear()

    def clear(self) -> None:
        with self._lock:
            self._jobs.clear()
            if self._bar:
                self._bar.stop()
            self._bar = None

    def _show(self, what: str | None = None) -> None:
        with self._lock:
            if not self._jobs or time.monotonic() < self._due:
                return
            if not sys.stderr.isatty():
                note(
                    self._jobs[what].text if what else "; ".join(job.text for job in self._jobs.values() if job.counts)
                )
                self._due = time.monotonic() + _SECONDS_BETWEEN_LINES
                return
            job, bar = next(iter(self._jobs.values())), self._bar or self._new_bar()
            bar.update(bar.task_ids[0], description=job.text, completed=job.done, total=job.total, refresh=True)

    def _new_bar(self) -> "Progress":
        from rich.progress import BarColumn, Progress, TextColumn

        columns = BarColumn(bar_width=None), TextColumn("{task.description}", markup=False)
        options = {"transient": True, "auto_refresh": False, "redirect_stdout": False}
        self._bar = Progress(*columns, console=console(stderr=True), **options)  # type: ignore[arg-type]
        self._bar.add_task("")
        self._bar.start()
        return self._bar


DISPLAY = Display()


def _growth(links: tuple[int, ...]) -> str:
    steps = links if len(links) <= _STEPS_SHOWN else (links[0], "..", *links[2 - _STEPS_SHOWN :])
    return ">".join(map(str, steps))


def generation_reporter() -> Callable[["Generation"], None]:
    durations: deque[float] = deque(maxlen=_GENERATIONS_IN_ESTIMATE)

    def report(latest: "Generation") -> None:
        durations.append(latest.seconds)
        left = latest.generations_left
        # A mean would be misled by the first generation, which loads or compiles the code.
        outlook = (
            f"{left} more, {timedelta(seconds=round(left * median_low(durations)))} left" if left else "final trials"
        )
        text = (
            f"generation {latest.generation}  best {cell_text(latest.best)}  "
            f"species {latest.species}  genes {latest.genes}  links {_growth(latest.growth)}  {outlook}"
        )
        DISPLAY.update("generations", latest.generation + 1, latest.generation + 1 + left, text)

    return report
