"""A model's XML, made safe to hand to the engine: within limits, and naming no file but its own meshes."""

import os
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from xml.etree import ElementTree
from xml.etree.ElementTree import Element

from morphogen.errors import InputError
from morphogen.files import note_input

MAX_XML_BYTES, MAX_MESH_BYTES = 4_000_000, 200_000_000
MAX_ELEMENTS, MAX_DEPTH, MAX_INCLUDES = 50_000, 200, 100
_PACKAGE_SCHEME = "package://"
# A package that has no package.xml is known by its name, up to this many folders above the model.
_LEVELS_TO_A_PACKAGE = 2
_REFUSED = {
    "composite": "a soft or composite object",
    "flexcomp": "a soft object",
    "flex": "a soft object",
    "model": "another model attached to it",
    "plugin": "an engine plug-in",
}
# None of these bears on a body, and some would read files or set aside memory.
_IDLE = (
    "visual",
    "texture",
    "material",
    "hfield",
    "skin",
    "size",
    "keyframe",
    "sensor",
    "custom",
    "pair",
    "gazebo",
    "ros2_control",
    "transmission",
)


def self_contained(path: Path) -> Element:
    """The root is `robot` for URDF and `mujoco` for MJCF."""
    files = _Files(path)
    root = files.parse(path)
    if any("xacro" in element.tag for element in root.iter()):
        raise InputError(f"{path}: holds xacro macros; expand them first, as in: xacro model.xacro > model.urdf")
    if root.tag not in ("robot", "mujoco"):
        raise InputError(f"{path}: starts with <{root.tag:.40}>; give a URDF, with <robot>, or an MJCF, with <mujoco>")
    elements = 0
    # An element's children are settled before the walk comes to them.
    waiting = [(root, 1, 1)]
    while waiting:
        element, depth, copies = waiting.pop()
        if element.tag in _REFUSED:
            raise InputError(
                f"{path}: has {_REFUSED[element.tag]} (<{element.tag}>), which no body can hold; remove it"
            )
        if depth > MAX_DEPTH or (elements := elements + copies) > MAX_ELEMENTS:
            raise InputError(f"{path}: past the limit of {MAX_ELEMENTS:,} elements, or of {MAX_DEPTH} levels")
        element[:] = [child for child in files.children(element) if not _is_idle(child, element)]
        element.attrib.pop("material", None)
        copies *= _count(element, path)
        waiting += [(child, depth + 1, copies) for child in element]
    files.locate_meshes(root)
    _fix_locked_joints(root, path)
    return root


def _is_idle(element: Element, parent: Element) -> bool:
    """The floor and other scenery count too."""
    return element.tag in _IDLE or (element.tag, parent.tag) == ("geom", "worldbody")


def _fix_locked_joints(root: Element, path: Path) -> None:
    """The engine would take a URDF joint whose limits are equal for one that has none."""
    for joint in root.iterfind("joint[@type='revolute']"):
        for limit in joint.iterfind("limit[@lower][@upper]"):
            with suppress(ValueError):
                if (angle := float(limit.attrib["lower"])) == float(limit.attrib["upper"]):
                    joint.set("type", "fixed")
            if joint.get("type") == "fixed" and angle:
                raise InputError(f"{path}: '{joint.get('name')}' is locked at {angle:g}; turn its origin, and fix it")


def _count(element: Element, path: Path) -> int:
    count = element.get("count", "").strip() if element.tag == "replicate" else "1"
    if not (count.isdecimal() and len(count) < 10):
        raise InputError(f"{path}: <replicate> has count = {count!r:.40}; it should be a small whole number")
    return max(int(count), 1)


class _Files:
    """Those that a model names. All must lie in its folder, or in its package."""

    def __init__(self, model: Path) -> None:
        self._model, self._folder = model, model.absolute().parent.resolve()
        above = [self._folder, *self._folder.parents]
        self._package = next((folder for folder in above if os.path.isfile(folder / "package.xml")), self._folder)
        self._named = {folder.name: folder for folder in reversed(above[: _LEVELS_TO_A_PACKAGE + 1])}
        self._includes = self._xml_bytes = 0

    def parse(self, path: Path) -> Element:
        note_input(path)
        try:
            with path.open("rb") as file:
                text = file.read(MAX_XML_BYTES + 1)
        except OSError as error:
            raise InputError(f"{path}: cannot read it: {error.strerror}") from None
        self._xml_bytes += len(text)
        if self._xml_bytes > MAX_XML_BYTES:
            raise InputError(f"{self._model}: larger than the limit of {MAX_XML_BYTES:,} bytes, with what it includes")
        try:
            # Editors leave blank lines before the declaration, where XML allows none.
            return ElementTree.fromstring(text.lstrip())
        except (ElementTree.ParseError, LookupError, ValueError) as error:
            raise InputError(f"{path}: not valid XML, or cut short: {error}") from None

    def children(self, parent: Element) -> Iterator[Element]:
        """With what each <include> stands for in its place."""
        for child in parent:
            if child.tag != "include":
                yield child
                continue
            self._includes += 1
            if self._includes > MAX_INCLUDES:
                raise InputError(f"{self._model}: past the limit of {MAX_INCLUDES} includes; does one include itself?")
            yield from self.children(self.parse(self._find(child.get("file", ""), "")))

    def locate_meshes(self, root: Element) -> None:
        options: dict[str, str] = {}
        for compiler in root.iter("compiler"):
            options |= {
                key: compiler.attrib.pop(key) for key in ("assetdir", "meshdir", "strippath") if key in compiler.attrib
            }
        found = set()
        for mesh in root.iter("mesh"):
            key = "filename" if root.tag == "robot" else "file"
            if (name := mesh.get(key)) is not None:
                name = os.path.split(name)[1] if options.get("strippath") == "true" else name
                if key == "file":
                    mesh.attrib.setdefault("name", Path(name).stem)
                found.add(path := self._find(name, options.get("meshdir", options.get("assetdir", ""))))
                note_input(path)
                mesh.set(key, str(path))
        if sum(path.stat().st_size for path in found) > MAX_MESH_BYTES:
            raise InputError(f"{self._model}: its meshes pass the limit of {MAX_MESH_BYTES:,} bytes; simplify them")

    def _find(self, name: str, subfolder: str) -> Path:
        relative, home = name.replace("\\", "/").removeprefix("file://"), self._package
        places = [self._folder / subfolder / relative]
        if name.startswith(_PACKAGE_SCHEME):
            package, _, within = (relative := relative.removeprefix(_PACKAGE_SCHEME)).partition("/")
            home = self._named.get(package, home)
            places = [home / within, self._folder / relative]
        inside = [place for place in map(Path, map(os.path.realpath, places)) if self._is_inside(place, home)]
        if not inside:
            raise InputError(
                f"{self._model}: names {name!r:.200}, which lies outside its folder and its package; "
                "move that file in, or put a package.xml in a folder that holds both"
            )
        if path := next(filter(os.path.isfile, inside), None):
            return path
        raise InputError(f"{self._model}: names {name!r:.200}, but there is no file {inside[0]}")

    def _is_inside(self, path: Path, home: Path) -> bool:
        return path.is_relative_to(home) or path.is_relative_to(self._package)
