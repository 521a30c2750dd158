"""Writing a body as URDF."""

import math
from collections.abc import Iterable
from xml.sax.saxutils import quoteattr

from morphogen.creature.body import AXIS_MARKS, Body
from morphogen.creature.colours import colour_of
from morphogen.creature.geometry import Vector, add
from morphogen.creature.part import Joint, Part

# URDF requires a joint speed limit. PyBullet ignores it.
_VELOCITY_LIMIT = 100.0
# Of its part's mass.
_KNUCKLE_SHARE = 1e-4
LOADING_ADVICE = (
    "In PyBullet, load it with flags=URDF_USE_INERTIA_FROM_FILE | URDF_USE_SELF_COLLISION. "
    "If it has knuckles, turn off collisions between the links on either side of each. "
    "MuJoCo would weld it to the world; for MuJoCo, export an .xml file."
)


def to_urdf(body: Body, name: str, *, for_engine: bool = False) -> str:
    """Every link's frame lies at its part's pivot, with the body's axes at rest.

    Standard URDF has no capsule, so each is a cylinder and two spheres. `for_engine` writes
    PyBullet's own capsule instead, and numbers the links. Between the two axes of a joint lies a
    knuckle: a link with no shape and next to no mass.
    """
    parts = {part.name: part for part in body.parts}
    names = {part: f"part{index}" if for_engine else part for index, part in enumerate(parts)}
    lines = ['<?xml version="1.0" encoding="utf-8"?>', f"<robot name={quoteattr(name)}>"]
    if not for_engine:
        lines.append(f"  <!-- {LOADING_ADVICE} -->")
    if body.overlaps and not for_engine:
        lines.append("  <!-- Some links overlap. The robot file lists the pairs whose collisions should be off. -->")
    taken = set(names.values())
    for part in body.parts:
        own, joint = names[part.name], part.joint
        if joint is None:
            lines += _link(part, own, body.density, for_engine)
            continue
        parent, offset, axes = names[joint.parent], add(part.pivot, parts[joint.parent].pivot, -1), joint.axes
        if len(axes) == 2:
            knuckle = f"{own}_knuckle"
            while knuckle in taken:
                knuckle += "_"
            taken.add(knuckle)
            lines += _knuckle(part, knuckle, body.density)
            lines += _joint(joint_name(own), parent, knuckle, offset, joint, axes[0])
            parent, offset = knuckle, (0.0, 0.0, 0.0)
        lines += _link(part, own, body.density, for_engine)
        label = joint_name(own, AXIS_MARKS[len(axes) == 2])
        lines += _joint(label, parent, own, offset, joint, axes[-1] if axes else None)
    return "\n".join([*lines, "</robot>", ""])


def link_numbers(body: Body) -> tuple[list[int], list[int]]:
    """The place in the file of each part's link and of each hinge's, counted from -1 for the head as PyBullet does."""
    of_parts, of_hinges = [-1], []
    for joint in body.joints:
        links = range(of_parts[-1] + 1, of_parts[-1] + 1 + max(len(joint.axes), 1))
        of_parts.append(links[-1])
        of_hinges += list(links[: len(joint.axes)])
    return of_parts, of_hinges


def joint_name(part: str, mark: str = "") -> str:
    return f"{part}_joint{mark}"


def numbers(values: Iterable[float]) -> str:
    return " ".join([f"{value + 0.0:.9g}" for value in values])


def _link(part: Part, name: str, density: float, for_engine: bool) -> list[str]:
    centre, shapes = numbers(add(part.centre, part.pivot, -1)), _shapes(part, for_engine)
    elements = [f"<collision>{shape}</collision>" for shape in shapes]
    if not for_engine:
        colour = f'<material name={quoteattr(name)}><color rgba="{numbers(colour_of(part))} 1"/></material>'
        elements += [f"<visual>{shape}{colour}</visual>" for shape in shapes]
    return [
        f"  <link name={quoteattr(name)}>",
        *_inertial(centre, numbers(part.angles), *part.mass_and_inertia(density)),
        *(f"    {element}" for element in elements),
        "  </link>",
    ]


def _shapes(part: Part, for_engine: bool) -> list[str]:
    centre, (roll, pitch, yaw) = numbers(add(part.centre, part.pivot, -1)), part.angles
    ball = f'<geometry><sphere radius="{part.radius:.9g}"/></geometry>'
    if part.shape == "sphere":
        return [f'<origin xyz="{centre}"/>{ball}']
    if part.shape == "box":
        sides = numbers(2 * half for half in part.halves)
        return [
            f'<origin xyz="{centre}" rpy="{numbers((roll, pitch, yaw))}"/><geometry><box size="{sides}"/></geometry>'
        ]
    # The part's frame has x along it, while URDF's round shapes lie along z.
    along_z = f'<origin xyz="{centre}" rpy="{numbers((0, pitch + math.pi / 2, yaw))}"/>'
    size = f'radius="{part.radius:.9g}" length="{part.length:.9g}"'
    if for_engine:
        return [f"{along_z}<geometry><capsule {size}/></geometry>"]
    caps = [f'<origin xyz="{numbers(add(end, part.pivot, -1))}"/>{ball}' for end in (part.start, part.end)]
    return [f"{along_z}<geometry><cylinder {size}/></geometry>", *caps]


def _knuckle(part: Part, name: str, density: float) -> list[str]:
    mass, moment, *_ = (_KNUCKLE_SHARE * value for value in part.mass_and_inertia(density))
    return [f"  <link name={quoteattr(name)}>", *_inertial("0 0 0", "0 0 0", mass, moment, moment, moment), "  </link>"]


def _inertial(centre: str, angles: str, mass: float, x: float, y: float, z: float) -> list[str]:
    return [
        "    <inertial>",
        f'      <origin xyz="{centre}" rpy="{angles}"/>',
        f'      <mass value="{mass:.9g}"/>',
        f'      <inertia ixx="{x:.9g}" iyy="{y:.9g}" izz="{z:.9g}" ixy="0" ixz="0" iyz="0"/>',
        "    </inertial>",
    ]


def _joint(name: str, parent: str, child: str, offset: Vector, joint: Joint, axis: Vector | None) -> list[str]:
    lines = [
        f'  <joint name={quoteattr(name)} type="{"revolute" if axis else "fixed"}">',
        f"    <parent link={quoteattr(parent)}/>",
        f"    <child link={quoteattr(child)}/>",
        f'    <origin xyz="{numbers(offset)}"/>',
    ]
    if axis:
        norm = math.hypot(*axis)
        lines += [
            f'    <axis xyz="{numbers(component / norm for component in axis)}"/>',
            f'    <limit lower="{-joint.limit:.9g}" upper="{joint.limit:.9g}" effort="{joint.torque:.9g}"'
            f' velocity="{_VELOCITY_LIMIT:g}"/>',
        ]
    return [*lines, "  </joint>"]
