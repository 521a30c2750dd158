"""Drawing a scene, with no display."""

from functools import lru_cache

from PIL import Image, ImageDraw, ImageFont

from morphogen.views.films.camera import Camera
from morphogen.views.films.scene import Scene

_CAPTION_COLOUR = (40, 44, 52)
# The size of a caption's letters is such that this many fit in the picture, down and across.
_LINES, _LETTERS = 15, 21
_SMALLEST_LETTERS = 9
_LEFT_MARGIN, _TOP_MARGIN = 0.6, 0.4


def draw(scene: Scene, width: int, height: int) -> Image.Image:
    # These import numba, which takes a moment.
    from morphogen.views.films.scanlines import trace
    from morphogen.views.films.stage import stage_for

    pixels = trace(*stage_for(scene, Camera(scene, width, height)), width, height)
    picture = Image.frombuffer("RGBX", (width, height), pixels, "raw", "RGBX", 0, 1).convert("RGB")
    if scene.caption:
        _write_caption(picture, scene.caption)
    return picture


def _write_caption(picture: Image.Image, caption: str) -> None:
    size = min(picture.height // _LINES, picture.width // _LETTERS)
    size = max(size, _SMALLEST_LETTERS)
    ImageDraw.Draw(picture).text((_LEFT_MARGIN * size, _TOP_MARGIN * size), caption, _CAPTION_COLOUR, _font(size))


@lru_cache
def _font(size: int) -> ImageFont.FreeTypeFont | ImageFont.ImageFont:
    return ImageFont.load_default(size)
