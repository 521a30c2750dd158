"""Any task, with any robot, as a Gymnasium environment."""

from collections.abc import Callable, Mapping
from contextlib import closing
from typing import Any

import gymnasium
import numpy as np
from gymnasium.error import ResetNeeded
from gymnasium.spaces import Box

from morphogen.creature.brain import Floats, Network, observation_names
from morphogen.errors import InputError, suggest
from morphogen.evaluation.outcome import refusal
from morphogen.evaluation.worker import Worker
from morphogen.physics.engines import open_simulation
from morphogen.physics.settings import CONTROL_HZ, CONTROL_STEP
from morphogen.physics.simulation import Diverged, Simulation
from morphogen.runs.lookup import RobotLike, conditions_for, label_of, load_robot
from morphogen.tasks.episode import Episode
from morphogen.tasks.objectives import Terms
from morphogen.tasks.scoring import score
from morphogen.tasks.task import TaskLike
from morphogen.tasks.trial import draw_trial
from morphogen.views.films.raytrace import draw
from morphogen.views.films.scene import Scene, posed, span_of
from morphogen.views.window.playback import Playback
from morphogen.views.window.replay import open_window_in
from morphogen.views.window.window import Window

_OBSERVATION_BOUND = 10.0


class LocomotionEnv(gymnasium.Env[Floats, Any]):
    """The rewards of an episode add up to the fitness that `evaluate` gives the same trial.

    Progress, or new height, is paid step by step. What can be judged only as a whole, such as
    buzzing or a fall, is settled in the last step.
    """

    metadata: dict[str, Any] = {"render_modes": ["human", "rgb_array"], "render_fps": CONTROL_HZ}  # noqa: RUF012

    def __init__(
        self,
        task: TaskLike | None = None,
        robot: RobotLike = "quadruped",
        settings: Mapping[str, Any] | None = None,
        render_mode: str | None = None,
        width: int = 480,
        height: int = 360,
    ) -> None:
        modes = self.metadata["render_modes"]
        if render_mode not in (None, *modes):
            raise InputError(f"there is no render mode '{render_mode}'; {suggest(str(render_mode), modes)}")
        self.robot = load_robot(robot)
        self._rules, self._physics = conditions_for(self.robot, task, settings)
        if refused := refusal(self.robot.body):
            raise InputError(f"{label_of(robot)}: {refused.reason}; move them apart")
        self.render_mode, self._image_size = render_mode, (width, height)
        self.observation_names = observation_names(self.robot.body)
        shape = (len(self.observation_names),)
        self.observation_space = Box(-_OBSERVATION_BOUND, _OBSERVATION_BOUND, shape, np.float64)
        self.action_space = Box(-1.0, 1.0, (len(self.robot.body.joints),), np.float32)
        self._simulation: Simulation | None = None
        self._window: Window | None = None
        self._episode: Episode | None = None
        self._show: Callable[[Episode], None] | None = None
        self._seed: int | None = None
        self._trial = 0
        self._paid: Terms | None = None

    def own_controller(self) -> Callable[[Floats], Floats]:
        """The robot's network as a policy. It has memory, so take a new one for each episode."""
        return Network(self.robot.body, self.robot.controller, CONTROL_STEP).step

    def reset(self, *, seed: int | None = None, options: dict[str, Any] | None = None) -> tuple[Floats, dict[str, Any]]:
        """A seed starts at its trial 0, and later resets count on. `options={"trial": n}` picks one."""
        super().reset(seed=seed)
        self._trial += 1
        if seed is not None or self._seed is None:
            self._seed, self._trial = int(self.np_random.integers(2**63)) if seed is None else seed, 0
        self._trial = (options or {}).get("trial", self._trial)
        self._simulation = self._simulation or self._connect()
        trial = draw_trial(self._rules.task, self._seed, self._trial)
        body, frequency = self.robot.body, self.robot.controller.frequency
        self._episode = Episode(self._simulation, body, frequency, self._rules, self._physics, trial)
        self._paid = {}
        return self._observe(self._episode), {"trial": self._trial}

    def step(self, action: Any) -> tuple[Floats, float, bool, bool, dict[str, Any]]:
        episode, paid = self._episode, self._paid
        if episode is None or paid is None:
            raise ResetNeeded("call reset() to start an episode")
        commands = np.asarray(action, dtype=np.float64)
        if commands.shape != self.action_space.shape or np.isnan(commands).any():
            raise InputError(f"an action should be {len(self.robot.body.joints)} numbers, one a joint, and no NaN")
        info: dict[str, Any] = {}
        try:
            # A body that fell while it settled is scored without a step, as in `evaluate`.
            if not episode.done:
                episode.step(np.minimum(np.maximum(commands, -1.0), 1.0))
            if episode.done:
                trace = episode.trace()
                scored = score(trace, self._rules)
                earned = scored.terms
                info = {"status": "ok", "fitness": scored.fitness, "speed": trace.speed, "measures": scored.measures}
            else:
                earned = self._earned_so_far(episode, paid)
        except Diverged:
            earned, info = {name: min(total, 0.0) for name, total in paid.items()}, {"status": "diverged"}
        info["terms"] = {name: total - paid.get(name, 0.0) for name, total in earned.items()}
        terminated = episode.fell or info.get("status") == "diverged"
        truncated = episode.done and not terminated
        self._paid = None if terminated or truncated else earned
        return self._observe(episode), float(sum(info["terms"].values())), terminated, truncated, info

    def render(self) -> Any:
        if self.render_mode != "rgb_array" or self._episode is None:
            return None
        simulation, target, body = self._episode.simulation, self._episode.goal.target, self.robot.body
        scene = Scene(
            *posed(body, *simulation.part_motion()[:2]),
            np.array(simulation.centre_of_mass()),
            span_of(body) * (1 if target is None else 2),
            blocks=simulation.blocks(),
            slope=simulation.ground.slope,
            water=simulation.ground.fluid is not None,
            target=None if target is None else np.array(target),
        )
        return np.array(draw(scene, *self._image_size))

    def close(self) -> None:
        for resource in (self._simulation, self._window):
            if resource:
                resource.close()
        self._simulation = self._window = self._episode = None

    def _connect(self) -> Simulation:
        if self.render_mode == "human":
            # A trial run elsewhere, because a window that fails to open ends its process.
            with closing(Worker()) as worker:
                open_window_in(worker)
            self._window = Window()
            self._show = Playback(self._window, interactive=False)
        return open_simulation(self._physics.engine)

    def _earned_so_far(self, episode: Episode, paid: Terms) -> Terms:
        match self._rules.task.objective.kind:
            case "travel":
                return {"progress": episode.progress() / (episode.length * CONTROL_STEP)}
            case "jump":
                return {"height": max(paid.get("height", 0.0), episode.clearance)}
        return {}

    def _observe(self, episode: Episode) -> Floats:
        if self._show:
            self._show(episode)
        return np.minimum(np.maximum(episode.observation, -_OBSERVATION_BOUND), _OBSERVATION_BOUND)
