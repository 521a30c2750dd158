"""Reducing frames to the few colours of a GIF. Frames that share a palette flicker less and compress better."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import islice

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from morphogen.compiler import compiled

Bytes = NDArray[np.uint8]
Packed = NDArray[np.uint32]
"""Colours with red in the lowest byte, then green and blue."""

# One of a GIF's 256 indices is kept for the pixels that do not change from frame to frame.
_COLOURS = 255
_PIXELS_FOR_A_PALETTE = 10_000_000
_PIXELS_SAMPLED = 200_000
_RGB_BITS = 0xFFFFFF


def quantized(frames: Iterable[Image.Image]) -> Iterator[Image.Image]:
    remaining = iter(frames)
    for first in remaining:
        others = islice(remaining, _PIXELS_FOR_A_PALETTE // (first.width * first.height))
        batch = [_packed(frame) for frame in (first, *others)]
        palette = _palette_for(batch)
        known = np.zeros(_RGB_BITS + 1, np.uint8)
        for pixels in batch:
            indices = np.empty(len(pixels), np.uint8)
            _look_up(pixels, palette, known, indices)
            frame = Image.frombytes("P", first.size, indices.data)
            frame.putpalette(palette.astype(np.uint8).tobytes())
            yield frame


def _packed(frame: Image.Image) -> Packed:
    return np.frombuffer(frame.tobytes("raw", "RGBX"), "<u4")


def _palette_for(batch: Sequence[Packed]) -> NDArray[np.int64]:
    """Rows of red, green and blue."""
    generator = np.random.default_rng(0)
    sample = np.concatenate([generator.choice(pixels, _PIXELS_SAMPLED // len(batch) + 1) for pixels in batch])
    colours, counts = np.unique(sample, return_counts=True)
    # By plain counts, the ground would take most of the palette from the creature.
    weighted = np.repeat(colours, np.sqrt(counts).astype(int))
    swatch = Image.frombytes("RGB", (len(weighted), 1), weighted.data, "raw", "RGBX")
    palette = swatch.quantize(_COLOURS, Image.Quantize.MEDIANCUT).getpalette()
    return np.array(palette, np.int64).reshape(-1, 3)


@compiled
def _look_up(pixels: Packed, palette: NDArray[np.int64], known: Bytes, indices: Bytes) -> None:
    """Find each pixel's nearest colour. Pillow's own search drops two bits of each channel, which bands the haze.

    `known` holds one more than the index for every colour that has been met, and zero for the rest.
    """
    for pixel in range(len(pixels)):
        colour = pixels[pixel] & _RGB_BITS
        if not known[colour]:
            least = np.inf
            for index in range(len(palette)):
                red = palette[index, 0] - (colour & 0xFF)
                green = palette[index, 1] - (colour >> 8 & 0xFF)
                blue = palette[index, 2] - (colour >> 16)
                error = red * red + green * green + blue * blue
                if error < least:
                    least = error
                    known[colour] = index + 1
        indices[pixel] = known[colour] - 1
