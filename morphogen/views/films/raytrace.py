"""Drawing a scene, with no display."""

from collections.abc import Sequence
from functools import lru_cache

from PIL import Image, ImageDraw, ImageFont

from morphogen.creature.colours import NEW, Colour
from morphogen.views.films.camera import Camera
from morphogen.views.films.scene import Scene

_CAPTION_COLOUR = (40, 44, 52)
# The size of a caption's letters is such that this many fit in the picture, down and across.
_LINES, _LETTERS = 15, 21
# As a share of their size.
_LETTER_WIDTH = 0.55
_SMALLEST_LETTERS = 9
_GENES_IN_A_ROW = 48
_LEFT_MARGIN, _TOP_MARGIN = 0.6, 0.4


def draw(scene: Scene, width: int, height: int) -> Image.Image:
    # These import numba, which takes a moment.
    from morphogen.views.films.scanlines import trace
    from morphogen.views.films.stage import stage_for

    pixels = trace(*stage_for(scene, Camera(scene, width, height)), width, height)
    picture = Image.frombuffer("RGBX", (width, height), pixels, "raw", "RGBX", 0, 1).convert("RGB")
    if scene.caption:
        _write_caption(picture, scene.caption)
    if scene.genes:
        _draw_genes(picture, scene.genes)
    return picture


def _write_caption(picture: Image.Image, caption: str) -> None:
    letters = max(_LETTERS, _LETTER_WIDTH * max(map(len, caption.splitlines())))
    size = max(min(picture.height // _LINES, int(picture.width / letters)), _SMALLEST_LETTERS)
    ImageDraw.Draw(picture).text((_LEFT_MARGIN * size, _TOP_MARGIN * size), caption, _CAPTION_COLOUR, _font(size))


def _draw_genes(picture: Image.Image, genes: Sequence[tuple[Colour, bool]]) -> None:
    """A bar for each. The new ones stand out above the rest."""
    pen, pitch = ImageDraw.Draw(picture), picture.width / (max(len(genes), _GENES_IN_A_ROW) + 2)
    unit = picture.height / _LINES / 2
    for index, (colour, new) in enumerate(genes, start=1):
        bar = index * pitch, picture.height - unit * (3 if new else 2), (index + 0.7) * pitch, picture.height - unit
        pen.rectangle(bar, tuple(round(255 * channel) for channel in (NEW if new else colour)))


@lru_cache
def _font(size: int) -> ImageFont.FreeTypeFont | ImageFont.ImageFont:
    return ImageFont.load_default(size)
