"""A body as triangle meshes."""

import math

import numpy as np
import trimesh
from trimesh.transformations import euler_matrix, translation_matrix
from trimesh.visual.material import PBRMaterial

from morphogen.creature.body import Body
from morphogen.creature.colours import colour_of
from morphogen.creature.geometry import add, pitch_and_yaw
from morphogen.creature.part import Part

_SECTIONS = 32
_SEAM = 1e-5
_GAMMA = 2.2
# Our bodies face +x, with +y to their left and +z up. In glTF the front is +z, the left +x, and up +y.
_TO_GLTF_AXES = np.array([[0, 1, 0, 0], [0, 0, 1, 0], [1, 0, 0, 0], [0, 0, 0, 1]], dtype=float)
_ROOT = "robot"


def part_meshes(body: Body) -> list[trimesh.Trimesh]:
    """A closed surface for each part, where it lies in the body at rest."""
    # Each is spun a little further than the last. Neighbours then share no edge, and so stay
    # watertight in a program that welds equal vertices.
    spins = np.linspace(0, 2 * math.pi / _SECTIONS, len(body.parts), endpoint=False)
    return [
        _box(part) if part.shape == "box" else _capsule(part, spin)
        for part, spin in zip(body.parts, spins.tolist(), strict=True)
    ]


def _box(part: Part) -> trimesh.Trimesh:
    pose = translation_matrix(part.centre) @ euler_matrix(*part.angles)
    # Boxes in a row would share corners, which a program that welds equal vertices cannot tell apart.
    mesh: trimesh.Trimesh = trimesh.creation.box(np.multiply(part.halves, 2) - (_SEAM, 0, 0), pose)
    return mesh


def _capsule(part: Part, spin: float) -> trimesh.Trimesh:
    quarter = np.linspace(0, math.pi / 2, _SECTIONS // 4 + 1)
    cap = np.column_stack([np.sin(quarter), -np.cos(quarter)]) * part.radius
    ends, _ = part.hull
    far_cap = cap[::-1] * (1, -1) + (0, math.dist(ends[0], ends[-1]))
    # The two caps of a sphere share their rim.
    outline = np.vstack([cap, far_cap[len(ends) == 1 :]])
    pitch, yaw = pitch_and_yaw(part.direction)
    pose = translation_matrix(ends[0]) @ euler_matrix(yaw, pitch + math.pi / 2, spin, "rzyz")
    mesh: trimesh.Trimesh = trimesh.creation.revolve(outline, sections=_SECTIONS, transform=pose)
    return mesh


def to_stl(meshes: list[trimesh.Trimesh]) -> bytes:
    return trimesh.exchange.stl.export_stl(trimesh.util.concatenate(meshes))


def to_glb(body: Body) -> bytes:
    """A node for each part, pivoting at its joint, under a root that turns our axes to those of glTF."""
    # Nodes are numbered, so no part's name can collide with that of the root.
    nodes = {part.name: f"{index}_{part.name}" for index, part in enumerate(body.parts)}
    pivots = {part.name: part.pivot for part in body.parts}
    scene = trimesh.Scene()
    scene.graph.update(_ROOT, matrix=_TO_GLTF_AXES)
    for part, mesh in zip(body.parts, part_meshes(body), strict=True):
        mesh.apply_translation(np.negative(part.pivot))
        mesh.visual = trimesh.visual.TextureVisuals(material=_material(part))
        offset = add(part.pivot, pivots[part.joint.parent], -1) if part.joint else part.pivot
        parent = nodes[part.joint.parent] if part.joint else _ROOT
        scene.add_geometry(mesh, nodes[part.name], nodes[part.name], parent, translation_matrix(offset))
    return bytes(trimesh.exchange.gltf.export_glb(scene, include_normals=True))


def _material(part: Part) -> PBRMaterial:
    # glTF's colours are linear, and end with the opacity.
    linear = [channel**_GAMMA for channel in colour_of(part)]
    return PBRMaterial(baseColorFactor=[*linear, 1.0], metallicFactor=0.0)
