"""Simulations that can be seen: through a camera, or in the PyBullet window."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from morphogen.robot.colours import colour_of
from morphogen.robot.geometry import Vector, add
from morphogen.sim.bullet import Simulation
from morphogen.sim.native import pybullet, silenced

EngineError = pybullet.error

_YAW, _PITCH = -25.0, -22.0
_BLOCK_COLOUR = (0.8, 0.74, 0.62, 1.0)
_TARGET_COLOUR = (0.9, 0.2, 0.15, 1.0)
_SEABED_DEPTH = 1.5


class Stage(Simulation):
    """What it adds is only to look at, so it scores as a plain simulation does."""

    def __init__(self, client: int | None = None) -> None:
        super().__init__(client, drawn=True)

    def update(self, starting: bool, target: Vector | None) -> None:
        """Call it after each step, and with `starting` after each reset."""
        if starting:
            self._dress()
        if target is not None:
            self._show_target(target)

    def _dress(self) -> None:
        for link, part in enumerate(self.body.parts, start=-1):
            pybullet.changeVisualShape(self.robot, link, rgbaColor=(*colour_of(part), 1), physicsClientId=self.client)
        for blocks in self.ground_ids[1:]:
            pybullet.changeVisualShape(blocks, -1, rgbaColor=_BLOCK_COLOUR, physicsClientId=self.client)
        if self.ground.fluid is not None:
            self._prop(pybullet.GEOM_PLANE, (0, 0, -_SEABED_DEPTH), rgbaColor=(0.45, 0.75, 0.9, 1))
        self._target: int | None = None
        self.distance = 0.5 + self.body.length

    def _prop(self, shape: int, position: Vector, **looks: object) -> int:
        with silenced():
            visual = pybullet.createVisualShape(shape, physicsClientId=self.client, **looks)
            prop: int = pybullet.createMultiBody(0, -1, visual, position, physicsClientId=self.client)
        return prop

    def _show_target(self, target: Vector) -> None:
        if self._target is None:
            self._target = self._prop(pybullet.GEOM_SPHERE, target, radius=0.12, rgbaColor=_TARGET_COLOUR)
        pybullet.resetBasePositionAndOrientation(self._target, target, (0, 0, 0, 1), self.client)

    def photograph(self, width: int, height: int) -> NDArray[np.uint8]:
        """An RGB image, drawn in software."""
        view = pybullet.computeViewMatrixFromYawPitchRoll(self.centre_of_mass(), self.distance, _YAW, _PITCH, 0, 2)
        lens = pybullet.computeProjectionMatrixFOV(45, width / height, 0.05, 100)
        pixels = pybullet.getCameraImage(
            width,
            height,
            view,
            lens,
            lightDirection=(-1, -2, 4),
            renderer=pybullet.ER_TINY_RENDERER,
            flags=pybullet.ER_NO_SEGMENTATION_MASK,
            physicsClientId=self.client,
        )[2]
        return np.asarray(pixels, dtype=np.uint8).reshape(height, width, 4)[..., :3].copy()


class Window(Stage):
    """With no display, opening one ends the process without raising."""

    def __init__(self) -> None:
        with silenced():
            super().__init__(pybullet.connect(pybullet.GUI))
        # Dragging a part with the mouse would change the score.
        for feature in (pybullet.COV_ENABLE_GUI, pybullet.COV_ENABLE_MOUSE_PICKING):
            pybullet.configureDebugVisualizer(feature, 0, physicsClientId=self.client)

    def close(self) -> None:
        with silenced():
            super().close()

    def reset(self, *arguments: Any, **options: Any) -> None:
        # The window would redraw after each call that builds the scene, which takes seconds.
        pybullet.configureDebugVisualizer(pybullet.COV_ENABLE_RENDERING, 0, physicsClientId=self.client)
        super().reset(*arguments, **options)

    def _dress(self) -> None:
        super()._dress()
        self._focus = self.centre_of_mass()
        pybullet.resetDebugVisualizerCamera(self.distance, _YAW, _PITCH, self._focus, physicsClientId=self.client)
        pybullet.configureDebugVisualizer(pybullet.COV_ENABLE_RENDERING, 1, physicsClientId=self.client)

    def update(self, starting: bool, target: Vector | None) -> None:
        super().update(starting, target)
        # The camera eases after the body, and keeps the angle and zoom that the user chose.
        self._focus = add(self._focus, add(self.centre_of_mass(), self._focus, -1), 0.2)
        yaw, pitch, distance = pybullet.getDebugVisualizerCamera(self.client)[8:11]
        pybullet.resetDebugVisualizerCamera(distance, yaw, pitch, self._focus, physicsClientId=self.client)
