"""Any task, with any robot, as a Gymnasium environment."""

from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import replace
from typing import TYPE_CHECKING, Any

import gymnasium
import numpy as np
from gymnasium.envs.registration import EnvSpec
from gymnasium.error import ResetNeeded
from gymnasium.spaces import Box
from gymnasium.utils import RecordConstructorArgs

from morphogen.arguments import check_type, checked
from morphogen.creature.brain import CONTROL_HZ, CONTROL_STEP
from morphogen.creature.geometry import Floats
from morphogen.creature.network import Network
from morphogen.creature.overlap import check_no_overlap
from morphogen.creature.senses import OBSERVATION_BOUND, observation_names
from morphogen.errors import InputError, MorphogenError, suggest
from morphogen.evaluation.observers import snapshot
from morphogen.physics.engine import Diverged, Engine
from morphogen.physics.engines import engine_named
from morphogen.runs.heredity import creature_of
from morphogen.runs.lookup import RobotLike, conditions_for, conditions_to_show, label_of, load_robot
from morphogen.schema import flatten, merge
from morphogen.tasks.episode import Episode
from morphogen.tasks.objectives import Terms
from morphogen.tasks.scoring import scores
from morphogen.tasks.task import TaskLike
from morphogen.views.films.raytrace import draw
from morphogen.views.films.scene import framing, scenes_of, span_of

if TYPE_CHECKING:
    from morphogen.views.window.playback import Playback


class LocomotionEnv(gymnasium.Env[Floats, Any]):
    """The rewards of an episode add up to the fitness that `evaluate` gives the same trial.

    Progress, or new height, is paid step by step. What can be judged only as a whole, such as
    buzzing or a fall, is settled in the last step.
    """

    metadata: dict[str, Any] = {"render_modes": ["human", "rgb_array"], "render_fps": CONTROL_HZ}  # noqa: RUF012

    @checked
    def __init__(
        self,
        task: TaskLike | None = None,
        robot: RobotLike = "quadruped",
        settings: Mapping[str, Any] | None = None,
        render_mode: str | None = None,
        width: int = 480,
        height: int = 360,
        opponent: RobotLike | None = None,
    ) -> None:
        modes = self.metadata["render_modes"]
        if render_mode not in (None, *modes):
            raise InputError(f"there is no render mode '{render_mode}'; {suggest(str(render_mode), modes)}")
        self.robot = load_robot(robot)
        self._conditions = conditions_for(self.robot, task, settings)
        if opponent is not None:
            self._conditions = conditions_to_show(self.robot, task, settings, opponent=opponent)
        self._duration_is_set = "task.duration" in flatten(merge({}, settings or {}))
        check_no_overlap(self.robot.body, label_of(robot))
        self.render_mode, self._image_size = render_mode, (width, height)
        self.observation_names = observation_names(self.robot.body, bool(self._conditions.rules.company_senses()))
        self.observation_space = Box(-OBSERVATION_BOUND, OBSERVATION_BOUND, (len(self.observation_names),), np.float64)
        self._action_shape = (len(self.robot.body.hinges),)
        self.action_space = Box(-1.0, 1.0, self._action_shape, np.float32)
        self._engine: Engine | None = None
        self._episode: Episode | None = None
        self._playback: Playback | None = None
        self._seed: int | None = None
        self._trial = 0
        self._actions: list[Floats] = []
        self._paid: Terms | None = None

    @property
    def episode_steps(self) -> int:
        return round(self._conditions.rules.task.duration * CONTROL_HZ)

    def limit_episodes(self, steps: int) -> None:
        """Make episodes that long, unless the settings ask for shorter ones."""
        if steps < self.episode_steps or (steps > self.episode_steps and not self._duration_is_set):
            self._conditions = replace(self._conditions, rules=self._conditions.rules.lasting(steps * CONTROL_STEP))

    def own_controller(self) -> Callable[[Floats], Floats]:
        """The robot's network as a policy. It has memory, so take a new one for each episode."""
        return Network(self.robot.body, self.robot.controller).step

    def reset(self, *, seed: int | None = None, options: dict[str, Any] | None = None) -> tuple[Floats, dict[str, Any]]:
        """A seed starts at its trial 0, and later resets count on. `options={"trial": n}` picks one."""
        super().reset(seed=seed)
        self._trial += 1
        if seed is not None or self._seed is None:
            self._seed, self._trial = int(self.np_random.integers(2**63)) if seed is None else seed, 0
        chosen = (options or {}).get("trial", self._trial)
        check_type(chosen, int, "reset(): options['trial']")
        if chosen < 0:
            raise InputError(f"reset(): options['trial'] = {chosen}: it should be 0 or more")
        self._trial, self._actions, self._paid = chosen, [], {}
        try:
            episode = self._begin()
        except Diverged as error:
            raise MorphogenError(f"the robot '{self.robot.name}' cannot be set down: {error}") from None
        if self.render_mode == "human" and self._playback is None:
            from morphogen.views.window.replay import playback_here

            self._playback = playback_here()
        return self._observe(episode), {"trial": self._trial}

    def step(self, action: Any) -> tuple[Floats, float, bool, bool, dict[str, Any]]:
        episode, paid = self._episode, self._paid
        if episode is None or paid is None:
            raise ResetNeeded("call reset() to start an episode")
        self._actions.append(commands := self._commands(action))
        info: dict[str, Any] = {}
        terminated = truncated = False
        try:
            # A body that fell while it settled is scored without a step, as in `evaluate`.
            episode.step(commands)
            if episode.done:
                terminated, truncated = episode.ended_early, not episode.ended_early
                traces = episode.traces()
                trace, scored = traces[0], scores(traces, episode.rules)[0]
                earned = dict.fromkeys(paid, 0.0) | scored.terms
                info = {"status": "ok", "fitness": scored.fitness, "speed": trace.speed, "measures": scored.measures}
            else:
                earned = _earned_so_far(episode, paid)
        except Diverged:
            terminated = True
            earned, info = {name: min(total, 0.0) for name, total in paid.items()}, {"status": "diverged"}
        terms = info["terms"] = {name: total - paid.get(name, 0.0) for name, total in earned.items()}
        self._paid = None if terminated or truncated else earned
        return self._observe(episode), float(sum(terms.values())), terminated, truncated, info

    def render(self) -> Any:
        if self.render_mode != "rgb_array" or self._episode is None:
            return None
        body, moment = self.robot.body, snapshot(self._episode)
        (scene,) = scenes_of(body, moment, *framing(moment, span_of(body)))
        return np.array(draw(scene, *self._image_size))

    def close(self) -> None:
        for resource in (self._engine, self._playback):
            if resource:
                resource.close()
        self._engine = self._playback = self._episode = None

    def __getstate__(self) -> dict[str, Any]:
        """A copy gets an engine of its own, and no window."""
        return vars(self) | {"_engine": None, "_playback": None, "_episode": self._episode is not None}

    def __setstate__(self, state: dict[str, Any]) -> None:
        """No engine can be copied exactly, so the copy plays the episode again up to where it stands."""
        vars(self).update(state, _episode=None, _actions=list(state["_actions"]))
        if state["_episode"]:
            episode = self._begin()
            with suppress(Diverged):
                for commands in self._actions:
                    episode.step(commands)

    def _begin(self) -> Episode:
        assert self._seed is not None
        conditions = self._conditions.in_trial(self._seed, self._trial)
        name = conditions.physics.engine
        self._engine = self._engine or (conditions.own_engines.get(name) or engine_named(name))()
        self._episode = None
        self._episode = Episode(
            self._engine,
            creature_of(self.robot),
            conditions.rules,
            conditions.physics,
            conditions.trial,
            opponent=conditions.opponent,
            tracked=True,
        )
        return self._episode

    def _commands(self, action: Any) -> Floats:
        try:
            commands = np.array(action, dtype=np.float64)
        except (TypeError, ValueError):
            commands = None
        # NaN alone differs from itself, and this finds it several times as fast as `isnan` does.
        if commands is None or commands.shape != self._action_shape or (size := commands.dot(commands)) != size:
            raise InputError(f"an action should be {self._action_shape[0]} numbers, one a joint, and no NaN")
        return commands

    def _observe(self, episode: Episode) -> Floats:
        if self._playback:
            self._playback(episode)
        return np.minimum(np.maximum(episode.observation, -OBSERVATION_BOUND), OBSERVATION_BOUND)


def _earned_so_far(episode: Episode, paid: Terms) -> Terms:
    """An objective that is forecast from a quantity is paid as that quantity grows."""
    match episode.rules.objective.forecast:
        case "progress":
            return {"progress": episode.progress / (episode.length * CONTROL_STEP)}
        case "distance":
            return {"distance": episode.progress}
        case "height":
            return {"height": max(paid.get("height", 0.0), float(episode.readings.whole[0]["clearance"]))}
    return {}


class EpisodeLength(gymnasium.Wrapper[Any, Any, Any, Any], RecordConstructorArgs):
    """Makes `max_episode_steps` the length of the task, so that the last step still settles the score."""

    def __init__(self, env: gymnasium.Env[Any, Any]) -> None:
        RecordConstructorArgs.__init__(self)
        super().__init__(env)
        assert isinstance(env.unwrapped, LocomotionEnv)
        self._inner = env.unwrapped
        if env.spec and env.spec.max_episode_steps:
            self._inner.limit_episodes(env.spec.max_episode_steps)

    @property
    def spec(self) -> EnvSpec | None:  # type: ignore[override]
        spec = super().spec
        return spec and replace(spec, max_episode_steps=self._inner.episode_steps)
