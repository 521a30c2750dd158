"""The pace of a replay, and the keys that control it."""

import time
from collections.abc import Iterable

from morphogen.creature.brain import CONTROL_STEP
from morphogen.tasks.episode import Episode
from morphogen.views.window.window import Window

KEYS = "[space] pause   [right] step   [m] slow motion   [r] restart   [n] next   [q] quit"
_SLOW_MOTION = 5
_COMMANDS = {"r": "restart", "n": "next", "q": "quit"}


class Interrupted(Exception):
    """The viewer asked to `restart`, go to the `next` or `quit`."""


class Playback:
    """Called after each control step: updates the view, and holds the episode to the clock."""

    def __init__(self, window: Window, interactive: bool = True) -> None:
        self.title = ""
        self._window, self._interactive = window, interactive
        self._paused = self._slow = False
        self._due = 0.0

    def __call__(self, episode: Episode) -> None:
        self._window.update(episode)
        while self._interactive:
            stepped = self._obey(self._window.pressed_keys())
            state = "   (paused)" * self._paused + "   (slow motion)" * self._slow
            self._window.write([self.title + state, KEYS])
            if stepped or not self._paused:
                break
            time.sleep(CONTROL_STEP)
        interval = CONTROL_STEP * (_SLOW_MOTION if self._slow else 1)
        time.sleep(max(self._due - time.monotonic(), 0))
        self._due = max(self._due, time.monotonic() - CONTROL_STEP) + interval

    def close(self) -> None:
        self._window.close()

    def _obey(self, keys: Iterable[str]) -> bool:
        stepped = False
        for key in keys:
            if key in _COMMANDS:
                raise Interrupted(_COMMANDS[key])
            stepped |= key == "right"
            self._paused = (self._paused ^ (key == " ")) or stepped
            self._slow ^= key == "m"
        return stepped
