"""Pictures and files as addresses that hold their own content, for pages that open offline."""

import base64
import io
from dataclasses import replace

from matplotlib.figure import Figure

from morphogen.creature.body import Body
from morphogen.creature.geometry import Floats
from morphogen.views.films.raytrace import draw
from morphogen.views.films.scene import portrait

_PORTRAIT_SIZE = (460, 320)


def embedded(media_type: str, content: bytes) -> str:
    return f"data:{media_type};base64,{base64.b64encode(content).decode()}"


def embedded_portrait(body: Body, span: float, colours: Floats | None = None) -> str:
    buffer, scene = io.BytesIO(), portrait(body, span=span)
    draw(scene if colours is None else replace(scene, colours=colours), *_PORTRAIT_SIZE).save(
        buffer, "JPEG", quality=88
    )
    return embedded("image/jpeg", buffer.getvalue())


def embedded_plot(figure: Figure) -> str:
    buffer = io.BytesIO()
    figure.savefig(buffer, format="svg", metadata={"Date": None})
    return embedded("image/svg+xml", buffer.getvalue())
