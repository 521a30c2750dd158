"""The PyBullet window. It only mirrors an episode, so it suits any engine and changes no score."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from scipy.spatial.transform import Rotation

from morphogen.creature.body import Body
from morphogen.creature.colours import OBJECT, OPPONENT, Colour, colour_of
from morphogen.creature.geometry import Floats, Vector, add
from morphogen.creature.urdf import link_numbers
from morphogen.physics.bullet_scene import add_body, add_ground, head_to_body
from morphogen.physics.native import pybullet, silenced
from morphogen.physics.scene import Pose
from morphogen.tasks.episode import Episode

EngineError = pybullet.error

_YAW, _PITCH = 15.0, -22.0
_EASING = 0.2
_BLOCK_COLOUR = (0.9, 0.85, 0.75, 1.0)
_TARGET_COLOUR = (0.15, 0.7, 0.3, 1.0)
_SEABED_DEPTH = 1.5
_TEXT_DISTANCE, _LINE_PIXELS = 0.3, 26


class _Puppet(NamedTuple):
    robot: int
    hinges: list[int]
    body_to_head: Rotation


class Window:
    """With no display, opening one ends the process without raising."""

    def __init__(self) -> None:
        with silenced():
            self.client: int = pybullet.connect(pybullet.GUI)
        for feature in (pybullet.COV_ENABLE_GUI, pybullet.COV_ENABLE_MOUSE_PICKING):
            self._switch(feature, False)
        self._view = self._reported = self._reported_view()
        self._framing = 0.0

    def close(self) -> None:
        with silenced():
            if pybullet.isConnected(self.client):
                pybullet.disconnect(self.client)

    def update(self, episode: Episode) -> None:
        """Call it at the start of a tracked episode, and after each step."""
        starting, target = episode.steps == 0, episode.target
        if starting:
            self._build(episode)
        self._mirror(episode)
        if starting:
            self._switch(pybullet.COV_ENABLE_RENDERING, True)
        if target is not None:
            self._move(self._target, _as_vector(target))
        # The camera eases after the body, and keeps the angle and zoom that the user chose.
        self._focus: Vector = add(self._focus, add(_as_vector(episode.centre), self._focus, -1), _EASING)
        # The window reports our own changes late, so only a new report can be the user's.
        if (reported := self._reported_view()) != self._reported:
            self._view = self._reported = reported
        yaw, pitch, distance = self._view
        pybullet.resetDebugVisualizerCamera(distance, yaw, pitch, self._focus, physicsClientId=self.client)

    def pressed_keys(self) -> list[str]:
        events = pybullet.getKeyboardEvents(physicsClientId=self.client)
        # Of a tap that falls within one frame, PyBullet reports only the release.
        codes = [code for code, state in events.items() if state & pybullet.KEY_WAS_RELEASED]
        return ["right" if code == pybullet.B3G_RIGHT_ARROW else chr(code) for code in codes if code >= 0]

    def write(self, lines: Sequence[str]) -> None:
        """Show text in the top left corner. PyBullet places it in the world, so it rides on props."""
        _, height, view, lens, *_, distance, _ = pybullet.getDebugVisualizerCamera(self.client)
        right, up, back = view[0:12:4], view[1:12:4], view[2:12:4]
        corner = add(add(self._focus, back, distance - _TEXT_DISTANCE), right, -0.97 * _TEXT_DISTANCE / lens[0])
        for row, text in enumerate(lines):
            anchor, item, shown = self._lines.get(row) or (self._prop(pybullet.GEOM_SPHERE, radius=1e-5), -1, "")
            self._move(anchor, add(corner, up, (1 - 2 * (row + 1) * _LINE_PIXELS / height) * _TEXT_DISTANCE / lens[5]))
            if text != shown:
                item = pybullet.addUserDebugText(
                    text.encode("ascii", "replace").decode()[:200],
                    (0, 0, 0),
                    (0.1, 0.1, 0.15),
                    1.2,
                    parentObjectUniqueId=anchor,
                    replaceItemUniqueId=item,
                    physicsClientId=self.client,
                )
            self._lines[row] = anchor, item, text

    def _mirror(self, episode: Episode) -> None:
        for puppet, ((whole,), parts, joints) in zip(
            self._puppets, episode.all_readings.by_body(episode.scene.bodies), strict=True
        ):
            head = (Rotation.from_matrix(np.transpose(whole["head"])) * puppet.body_to_head).as_quat().tolist()
            pybullet.resetBasePositionAndOrientation(puppet.robot, parts["centre"][0].tolist(), head, self.client)
            if angles := [[float(angle)] for angle in joints["angle"]]:
                pybullet.resetJointStatesMultiDof(puppet.robot, puppet.hinges, angles, physicsClientId=self.client)

    def _puppet(self, body: Body, pose: Pose, colour: Colour | None) -> _Puppet:
        """With no `colour`, each part has its own."""
        robot, (links, hinges) = add_body(self.client, body, pose, drawn=True), link_numbers(body)
        for link, part in zip(links, body.parts, strict=True):
            pybullet.changeVisualShape(
                robot, link, rgbaColor=(*(colour or colour_of(part)), 1), physicsClientId=self.client
            )
        return _Puppet(robot, hinges, Rotation.from_quat(head_to_body(body)).inv())

    def _build(self, episode: Episode) -> None:
        scene, target = episode.scene, episode.target
        body, ground = scene.body, scene.ground
        # The window would redraw after each call that builds the scene, which takes seconds.
        self._switch(pybullet.COV_ENABLE_RENDERING, False)
        pybullet.resetSimulation(physicsClientId=self.client)
        pybullet.setPhysicsEngineParameter(enableFileCaching=0, physicsClientId=self.client)
        blocks = add_ground(self.client, scene, drawn=True)[1:]
        colours = [None if each is episode.players[episode.side] else OPPONENT for each in episode.players]
        colours += [OBJECT] * (len(scene.bodies) - len(colours))
        self._puppets = list(map(self._puppet, scene.bodies, scene.poses, colours))
        for each in blocks:
            pybullet.changeVisualShape(each, -1, rgbaColor=_BLOCK_COLOUR, physicsClientId=self.client)
        if ground.fluid is not None:
            self._move(self._prop(pybullet.GEOM_PLANE, rgbaColor=(0.45, 0.75, 0.9, 1)), (0, 0, -_SEABED_DEPTH))
        if target is not None:
            self._target: int = self._prop(pybullet.GEOM_SPHERE, radius=0.12, rgbaColor=_TARGET_COLOUR)
        self._lines: dict[int, tuple[int, int, str]] = {}
        self._focus = _as_vector(episode.centre)
        distance = 0.8 * body.length + (0.2 if target is None and not scene.others else 1.2)
        if distance != self._framing:
            self._framing, self._view = distance, (_YAW, _PITCH, distance)

    def _reported_view(self) -> Vector:
        yaw, pitch, distance = pybullet.getDebugVisualizerCamera(self.client)[8:11]
        return yaw, pitch, distance

    def _prop(self, shape: int, **looks: object) -> int:
        with silenced():
            visual = pybullet.createVisualShape(shape, physicsClientId=self.client, **looks)
            prop: int = pybullet.createMultiBody(0, -1, visual, physicsClientId=self.client)
        return prop

    def _move(self, prop: int, position: Vector) -> None:
        pybullet.resetBasePositionAndOrientation(prop, position, (0, 0, 0, 1), self.client)

    def _switch(self, feature: int, on: bool) -> None:
        pybullet.configureDebugVisualizer(feature, on, physicsClientId=self.client)


def _as_vector(point: Floats) -> Vector:
    x, y, z = point.tolist()
    return x, y, z
