"""Writing a body as URDF."""

import math
from collections.abc import Iterable
from xml.sax.saxutils import quoteattr

from morphogen.creature.body import Body, Joint, Part
from morphogen.creature.colours import colour_of
from morphogen.creature.geometry import add, pitch_and_yaw

# URDF requires a joint speed limit. PyBullet ignores it.
_VELOCITY_LIMIT = 100.0
LOADING_ADVICE = (
    "In PyBullet, load it with flags=URDF_USE_INERTIA_FROM_FILE | URDF_USE_SELF_COLLISION. "
    "MuJoCo would weld it to the world; for MuJoCo, export an .xml file."
)


def to_urdf(body: Body, name: str, *, for_engine: bool = False) -> str:
    """Every link's frame lies at the start of its part, with the body's axes at rest.

    Standard URDF has no capsule, so each is a cylinder and two spheres. `for_engine` writes
    PyBullet's own capsule instead, and numbers the links.
    """
    parts = {part.name: part for part in body.parts}
    names = {part: f"part{index}" if for_engine else part for index, part in enumerate(parts)}
    lines = ['<?xml version="1.0" encoding="utf-8"?>', f"<robot name={quoteattr(name)}>"]
    if not for_engine:
        lines.append(f"  <!-- {LOADING_ADVICE} -->")
    for part in body.parts:
        lines += _link(part, names[part.name], body.density, for_engine)
        if part.joint:
            lines += _joint(part, part.joint, parts[part.joint.parent], names)
    return "\n".join([*lines, "</robot>", ""])


def joint_name(part: str) -> str:
    return f"{part}_joint"


def numbers(values: Iterable[float]) -> str:
    return " ".join([f"{value + 0.0:.9g}" for value in values])


def _link(part: Part, name: str, density: float, for_engine: bool) -> list[str]:
    mass, axial, across = part.mass_and_inertia(density)
    tip = add(part.end, part.start, -1)
    centre = numbers(coordinate / 2 for coordinate in tip)
    pitch, yaw = pitch_and_yaw(tip)
    # The inertial frame has x along the part, while URDF's round shapes lie along z.
    along_z = f'<origin xyz="{centre}" rpy="{numbers((0, pitch + math.pi / 2, yaw))}"/>'
    size = f'radius="{part.radius:.9g}" length="{part.length:.9g}"'
    if for_engine:
        shapes = [f"{along_z}<geometry><capsule {size}/></geometry>"]
    else:
        cap = f'<geometry><sphere radius="{part.radius:.9g}"/></geometry>'
        shapes = [f"{along_z}<geometry><cylinder {size}/></geometry>", cap, f'<origin xyz="{numbers(tip)}"/>{cap}']
    elements = [f"<collision>{shape}</collision>" for shape in shapes]
    if not for_engine:
        colour = f'<material name={quoteattr(name)}><color rgba="{numbers(colour_of(part))} 1"/></material>'
        elements += [f"<visual>{shape}{colour}</visual>" for shape in shapes]
    return [
        f"  <link name={quoteattr(name)}>",
        "    <inertial>",
        f'      <origin xyz="{centre}" rpy="{numbers((0, pitch, yaw))}"/>',
        f'      <mass value="{mass:.9g}"/>',
        f'      <inertia ixx="{axial:.9g}" iyy="{across:.9g}" izz="{across:.9g}" ixy="0" ixz="0" iyz="0"/>',
        "    </inertial>",
        *(f"    {element}" for element in elements),
        "  </link>",
    ]


def _joint(part: Part, joint: Joint, parent: Part, names: dict[str, str]) -> list[str]:
    norm = math.hypot(*joint.axis)
    return [
        f'  <joint name={quoteattr(joint_name(names[part.name]))} type="revolute">',
        f"    <parent link={quoteattr(names[parent.name])}/>",
        f"    <child link={quoteattr(names[part.name])}/>",
        f'    <origin xyz="{numbers(add(part.start, parent.start, -1))}"/>',
        f'    <axis xyz="{numbers(component / norm for component in joint.axis)}"/>',
        f'    <limit lower="{-joint.limit:.9g}" upper="{joint.limit:.9g}" effort="{joint.torque:.9g}"'
        f' velocity="{_VELOCITY_LIMIT:g}"/>',
        "  </joint>",
    ]
