"""Writing a body as MJCF, with a free root, a floor and a position actuator for each joint."""

from xml.etree.ElementTree import Element, SubElement, indent, tostring

from morphogen.creature.body import Body
from morphogen.creature.colours import colour_of
from morphogen.creature.geometry import Vector, add
from morphogen.creature.urdf import joint_name, numbers

# MuJoCo's actuator is a spring and a damper, where ours is a rigid speed servo. With this error
# in speed, in rad/s, it gives its full torque; a stiffer one chatters.
_FULL_TORQUE_SPEED = 3.0
_TIME_STEP = 0.002


def to_mjcf(body: Body, name: str, servo_time: float) -> str:
    model = Element("mujoco", model=name)
    SubElement(model, "compiler", angle="radian")
    SubElement(model, "option", timestep=str(_TIME_STEP), integrator="implicitfast")
    world, actuators = SubElement(model, "worldbody"), SubElement(model, "actuator")
    SubElement(world, "light", pos="0 0 4", dir="0.2 0.4 -1", directional="true")
    SubElement(world, "geom", name="floor", type="plane", size="0 0 1", rgba="0.85 0.85 0.85 1")
    # The model's origin lies on the floor, below the head.
    placed: dict[str | None, tuple[Element, Vector]] = {None: (world, (*body.parts[0].start[:2], body.bounds[2][0]))}
    names = {part.name for part in body.parts}
    for part in body.parts:
        parent, origin = placed[part.joint.parent if part.joint else None]
        label = part.name
        # MuJoCo keeps the name "world" for itself.
        while label == "world" or (label != part.name and label in names):
            label += "_"
        element = SubElement(parent, "body", name=label, pos=numbers(add(part.start, origin, -1)))
        placed[part.name] = element, part.start
        if joint := part.joint:
            hinge, travel = joint_name(part.name), numbers((-joint.limit, joint.limit))
            SubElement(element, "joint", name=hinge, type="hinge", axis=numbers(joint.axis), range=travel)
            damping = joint.torque / _FULL_TORQUE_SPEED
            gains = {"kp": numbers([damping / servo_time]), "kv": numbers([damping])}
            force = numbers((-joint.torque, joint.torque))
            SubElement(actuators, "position", gains, name=hinge, joint=hinge, ctrlrange=travel, forcerange=force)
        else:
            SubElement(element, "freejoint", name="root")
        shape = {"fromto": numbers((0, 0, 0, *add(part.end, part.start, -1))), "size": numbers([part.radius])}
        looks = {"density": numbers([body.density]), "rgba": numbers((*colour_of(part), 1))}
        SubElement(element, "geom", shape | looks, type="capsule")
    indent(model)
    return tostring(model, encoding="unicode") + "\n"
