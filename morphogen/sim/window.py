"""The PyBullet window around a simulation."""

from collections.abc import Sequence

from morphogen.robot.geometry import Vector
from morphogen.sim.bullet import Simulation
from morphogen.sim.native import pybullet, silenced

Colour = tuple[float, float, float]
EngineError = pybullet.error


class Window(Simulation):
    """With no display, opening one ends the process without raising. Open it in a worker."""

    def __init__(self) -> None:
        with silenced():
            super().__init__(pybullet.connect(pybullet.GUI))
        # Dragging a part with the mouse would change the score.
        for feature in (pybullet.COV_ENABLE_GUI, pybullet.COV_ENABLE_MOUSE_PICKING):
            pybullet.configureDebugVisualizer(feature, 0, physicsClientId=self.client)

    def paint(self, colours: Sequence[Colour]) -> None:
        for part, colour in enumerate(colours):
            pybullet.changeVisualShape(self.robot, part - 1, rgbaColor=(*colour, 1), physicsClientId=self.client)

    def aim(self, distance: float) -> None:
        pybullet.resetDebugVisualizerCamera(distance, 35, -25, (0, 0, 0), physicsClientId=self.client)

    def follow(self, target: Vector) -> None:
        """Move the camera along, keeping the angle and zoom that the user chose."""
        yaw, pitch, distance = pybullet.getDebugVisualizerCamera(self.client)[8:11]
        pybullet.resetDebugVisualizerCamera(distance, yaw, pitch, target, physicsClientId=self.client)
