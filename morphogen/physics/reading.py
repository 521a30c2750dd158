"""Reading URDF or MJCF with MuJoCo's own parser, into links."""

import math
import re
import warnings
from collections.abc import Mapping
from fnmatch import fnmatchcase
from typing import Any

import mujoco
import numpy as np

from morphogen.creature.geometry import Floats, Frame, Vector
from morphogen.creature.linkage import Axle, Changes, Link, Solid, SolidKind
from morphogen.errors import InputError
from morphogen.physics.mjcf import spec_from

_JOINT, _GEOM = mujoco.mjtJoint, mujoco.mjtGeom
_SOLIDS: dict[int, SolidKind] = {
    int(_GEOM.mjGEOM_SPHERE): "sphere",
    int(_GEOM.mjGEOM_CAPSULE): "capsule",
    int(_GEOM.mjGEOM_BOX): "box",
    int(_GEOM.mjGEOM_CYLINDER): "cylinder",
    int(_GEOM.mjGEOM_ELLIPSOID): "ellipsoid",
    int(_GEOM.mjGEOM_MESH): "mesh",
}
_LOOPS = (int(mujoco.mjtEq.mjEQ_CONNECT), int(mujoco.mjtEq.mjEQ_WELD))
# In rad: the limit of a joint that has none, and the least that counts as moving.
_FREE_LIMIT, _TINY_ANGLE = math.pi / 2, 1e-5
_SPECK = 1e-12
_HULL_CORNERS = 32
_MOST_BODIES = 250


def read_links(xml: str, rest: Mapping[str, float], turn: Floats, changes: Changes) -> Link:
    """The robot's root. `rest` has angles by patterns of joint names, and `turn` takes the model's axes to ours."""
    try:
        with warnings.catch_warnings(action="ignore"):
            model = _compiled(spec_from(xml))
    except (ValueError, mujoco.FatalError) as error:
        # The engine counts lines in our copy, and not in the user's files.
        cause = re.sub(r",? line \d+", "", " ".join(str(error).split()))
        raise InputError(f"MuJoCo cannot read it: {cause}") from None
    return _Reader(model, rest, turn, changes).root


def _compiled(spec: Any) -> Any:
    """Only masses and outlines are needed, so what would stop a simulation need not stop this."""
    compiler = spec.compiler
    compiler.fusestatic, compiler.balanceinertia = False, True
    compiler.boundmass, compiler.boundinertia = _SPECK, _SPECK
    for mesh in spec.meshes:
        mesh.maxhullvert = _HULL_CORNERS
    return spec.compile()


class _Reader:
    def __init__(self, model: Any, rest: Mapping[str, float], turn: Floats, changes: Changes) -> None:
        self._model, self._data, self._turn, self._changes = model, mujoco.MjData(model), turn, changes
        bodies = self._robots_bodies()
        if not any(map(self._geoms, bodies)):
            raise InputError("it has no link with a collision shape; give its links some")
        mounts = self._mounts(bodies[0])
        joints = [joint for joint in range(model.njnt) if model.jnt_bodyid[joint] in set(bodies) - mounts]
        held = [
            j for j in range(model.njnt) if model.jnt_bodyid[j] in mounts and model.jnt_type[j] != _JOINT.mjJNT_FREE
        ]
        changes.note("the base moves freely, and not by these joints", *map(self._joint_name, held))
        self._refuse_what_no_tree_holds(joints)
        self._limits = self._pose(joints, rest)
        self._note_what_is_left_out(joints)
        links = {body: self._link(body) for body in bodies}
        for body in bodies[1:]:
            links[model.body_parentid[body]].children.append(links[body])
        self.root = links[bodies[0]]

    def _robots_bodies(self) -> list[int]:
        """Those of the largest tree in the world, parents first."""
        model = self._model
        if model.nbody == 1:
            raise InputError("it has no link; give a model of a robot")
        if model.nbody > _MOST_BODIES + 1:
            raise InputError(f"it has more than the limit of {_MOST_BODIES} links")
        roots, sizes = np.unique(model.body_rootid[1:], return_counts=True)
        chosen = roots[sizes.argmax()]
        self._changes.note("other objects are left out", *(self._body_name(root) for root in roots if root != chosen))
        return [body for body in range(1, model.nbody) if model.body_rootid[body] == chosen]

    def _mounts(self, body: int) -> set[int]:
        """Up to the first body with a shape or a fork. Their joints only say how the robot may move in the world."""
        children = np.flatnonzero(self._model.body_parentid == body).tolist()
        return {body} | (self._mounts(children[0]) if len(children) == 1 and not self._geoms(body) else set())

    def _refuse_what_no_tree_holds(self, joints: list[int]) -> None:
        model = self._model
        for number in np.flatnonzero(model.eq_active0).tolist():
            name = model.equality(number).name or f"number {number}"
            if model.eq_type[number] == mujoco.mjtEq.mjEQ_JOINT:
                raise InputError(
                    f"the joint '{self._joint_name(model.eq_obj1id[number])}' is coupled to another, and each of ours "
                    "moves by itself; remove its <mimic> or its <equality>"
                )
            what = "closes a loop" if model.eq_type[number] in _LOOPS else "couples joints"
            raise InputError(f"the equality constraint '{name}' {what}, and a body is a tree of free hinges; remove it")
        for joint in joints:
            if model.jnt_type[joint] == _JOINT.mjJNT_SLIDE:
                raise InputError(f"the joint '{self._joint_name(joint)}' slides, and ours only turn; make it fixed")

    def _pose(self, joints: list[int], rest: Mapping[str, float]) -> dict[int, float]:
        """Put each joint at rest. Returns how far it can move to either side."""
        model, limits, unused = self._model, {}, dict.fromkeys(rest)
        for joint in joints:
            name, (low, high) = self._joint_name(joint), model.jnt_range[joint].tolist()
            if model.jnt_type[joint] == _JOINT.mjJNT_BALL:
                self._changes.note("a ball joint became three hinges", name)
                limits[joint] = min(high, math.pi) if model.jnt_limited[joint] else _FREE_LIMIT
                continue
            address, patterns = model.jnt_qposadr[joint], [each for each in rest if fnmatchcase(name, each)]
            unused = {each: None for each in unused if each not in patterns}
            angle = (
                rest[patterns[-1]]
                if patterns
                else (low + high) / 2
                if model.jnt_limited[joint]
                else model.qpos0[address]
            )
            if not model.jnt_limited[joint]:
                self._changes.note(f"a joint with no limits now moves {_FREE_LIMIT:.2f} rad to either side", name)
                low, high = angle - _FREE_LIMIT, angle + _FREE_LIMIT
            if not low < angle < high:
                raise InputError(
                    f"--rest {name}={angle:g}: it should lie strictly between the limits, {low:g} and {high:g}, "
                    "since a joint moves equally far to either side of rest"
                )
            limits[joint] = min(angle - low, high - angle, math.pi)
            if high - low - 2 * limits[joint] > _TINY_ANGLE:
                self._changes.note("the range is cut to be alike on both sides of rest, and a half turn at most", name)
            elif abs(angle - model.qpos0[address]) > _TINY_ANGLE:
                self._changes.note("rest is the middle of the range, and not the model's zero", name)
            self._data.qpos[address] = angle
        for pattern in unused:
            raise InputError(
                f"--rest {pattern}: no hinge has such a name; choose from {', '.join(map(self._joint_name, joints))}"
            )
        mujoco.mj_kinematics(model, self._data)
        return limits

    def _note_what_is_left_out(self, joints: list[int]) -> None:
        model = self._model
        for what, values in (
            ("springs", model.jnt_stiffness),
            ("damping", model.dof_damping[model.jnt_dofadr]),
            ("friction", model.dof_frictionloss[model.jnt_dofadr]),
            ("armature", model.dof_armature[model.jnt_dofadr]),
        ):
            self._changes.note(f"joints have no {what}", *(self._joint_name(each) for each in joints if values[each]))
        self._changes.note("tendons are left out", *(model.tendon(n).name or str(n) for n in range(model.ntendon)))
        others = np.flatnonzero(model.actuator_trntype != mujoco.mjtTrn.mjTRN_JOINT).tolist()
        self._changes.note(
            "actuators that drive no joint are left out", *(model.actuator(n).name or str(n) for n in others)
        )

    def _link(self, body: int) -> Link:
        model, data = self._model, self._data
        axles = []
        for joint in (each for each in self._limits if model.jnt_bodyid[each] == body):
            ball = model.jnt_type[joint] == _JOINT.mjJNT_BALL
            for axis in self._frame(data.xmat[body]) if ball else [self._vector(data.xaxis[joint])]:
                pivot = self._vector(data.xanchor[joint])
                axles.append(Axle(self._joint_name(joint), pivot, axis, self._limits[joint], self._torque(joint)))
        places = self._vector(data.xpos[body]), float(model.body_mass[body]), self._vector(data.xipos[body])
        return Link(self._body_name(body), *places, list(map(self._solid, self._geoms(body))), axles)

    def _geoms(self, body: int) -> list[int]:
        """Those that collide. If none does, the largest of those that are only drawn."""
        model = self._model
        own = [geom for geom in np.flatnonzero(model.geom_bodyid == body).tolist() if model.geom_type[geom] in _SOLIDS]
        colliding = [geom for geom in own if model.geom_contype[geom] or model.geom_conaffinity[geom]]
        return colliding or sorted(own, key=lambda geom: model.geom_rbound[geom])[-1:]

    def _solid(self, geom: int) -> Solid:
        model, data = self._model, self._data
        middle, (x, y, z) = model.geom_aabb[geom, :3], model.geom_aabb[geom, 3:].tolist()
        centre = self._vector(data.geom_xpos[geom] + data.geom_xmat[geom].reshape(3, 3) @ middle)
        return Solid(_SOLIDS[model.geom_type[geom]], centre, self._frame(data.geom_xmat[geom]), (x, y, z))

    def _torque(self, joint: int) -> float | None:
        """The most that its actuators give. In a model with actuators, a joint that has none is passive."""
        model = self._model
        drives = (model.actuator_trntype == mujoco.mjtTrn.mjTRN_JOINT) & (model.actuator_trnid[:, 0] == joint)
        torque = 0.0 if model.nu else math.inf
        for each in np.flatnonzero(drives).tolist():
            force = np.abs(model.actuator_forcerange[each]).max() if model.actuator_forcelimited[each] else math.inf
            if model.actuator_ctrllimited[each] and model.actuator_biastype[each] == mujoco.mjtBias.mjBIAS_NONE:
                force = min(force, np.abs(model.actuator_ctrlrange[each] * model.actuator_gainprm[each, 0]).max())
            torque += force * np.abs(model.actuator_gear[each]).max()
        if model.jnt_actfrclimited[joint]:
            torque = min(torque, np.abs(model.jnt_actfrcrange[joint]).max())
        return float(torque) if math.isfinite(torque) else None

    def _vector(self, vector: Floats) -> Vector:
        x, y, z = (self._turn @ vector).tolist()
        return x, y, z

    def _frame(self, matrix: Floats) -> Frame:
        x, y, z = map(self._vector, matrix.reshape(3, 3).T)
        return x, y, z

    def _body_name(self, body: int) -> str:
        return str(self._model.body(body).name or f"link{body}")

    def _joint_name(self, joint: int) -> str:
        return str(self._model.joint(joint).name or f"joint{joint}")
