"""The engine PyBullet."""

import weakref

from morphogen.creature.brain import CONTROL_HZ
from morphogen.physics.bullet_body import BulletBody
from morphogen.physics.bullet_scene import add_body, add_ground
from morphogen.physics.engine import Readings
from morphogen.physics.native import pybullet
from morphogen.physics.scene import Scene
from morphogen.physics.settings import Physics


class BulletEngine:
    def __init__(self) -> None:
        self.client: int = pybullet.connect(pybullet.DIRECT)
        # A connection holds 36 MB, so it also ends when its owner is dropped.
        self._disconnect = weakref.finalize(self, _disconnect, self.client)

    def close(self) -> None:
        self._disconnect()

    def build(self, scene: Scene, physics: Physics) -> Readings:
        client, bodies, self._metered = self.client, scene.bodies, scene.metered
        # The engine takes all steps of a control step in one call, unless we act between them.
        self._calls = physics.hz // CONTROL_HZ if scene.metered or scene.ground.fluid is not None else 1
        substeps = physics.hz // CONTROL_HZ // self._calls
        # Only a full reset repeats bit for bit, and it also clears most of these parameters.
        pybullet.resetSimulation(physicsClientId=client)
        pybullet.setPhysicsEngineParameter(
            fixedTimeStep=1 / (CONTROL_HZ * self._calls),
            numSubSteps=substeps,
            numSolverIterations=physics.iterations,
            enableFileCaching=0,
            deterministicOverlappingPairs=1,
            physicsClientId=client,
        )
        pybullet.setGravity(0, 0, -scene.gravity, physicsClientId=client)
        ground, readings = add_ground(client, scene, drawn=False), Readings.of(*bodies)
        self.bodies = [
            BulletBody(client, add_body(client, body, pose, drawn=False), ground, body, own, physics, substeps)
            for body, pose, own in zip(bodies, scene.poses, readings.by_body(bodies), strict=True)
        ]
        if scene.ground.fluid is not None:
            self.bodies[0].submerge(scene.ground.fluid)
        return readings

    def step(self, sliding: bool) -> None:
        for body in self.bodies:
            body.aim_motors()
        for _ in range(self._calls):
            self.bodies[0].immerse()
            pybullet.stepSimulation(self.client)
            for body in self.bodies if self._metered else ():
                body.meter()
        for body in self.bodies:
            body.sense(sliding)

    def read(self, wanted: int) -> None:
        for body in self.bodies:
            body.read(wanted)


def _disconnect(client: int) -> None:
    if pybullet.isConnected(client):
        pybullet.disconnect(client)
