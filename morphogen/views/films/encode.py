"""Writing pictures as MP4, GIF or a PNG sheet."""

import math
from collections.abc import Iterable, Sequence
from itertools import cycle, islice
from pathlib import Path

from PIL import Image

_SHEET_GAP = 4


def write_mp4(frames: Iterable[Image.Image], size: tuple[int, int], rate: int, path: Path) -> None:
    import av

    with av.open(str(path), "w", format="mp4", options={"movflags": "+faststart"}) as container:
        stream = container.add_stream("libx264", rate=rate, options={"crf": "19", "preset": "veryfast"})
        stream.width, stream.height = size
        # The common format halves the colour planes, which needs even sides.
        stream.pix_fmt = "yuv444p" if size[0] % 2 or size[1] % 2 else "yuv420p"
        for frame in frames:
            container.mux(stream.encode(av.VideoFrame.from_image(frame)))  # type: ignore[no-untyped-call]
        container.mux(stream.encode())


def write_gif(frames: Iterable[Image.Image], count: int, rate: int, path: Path) -> None:
    # GIF counts in hundredths of a second, so the delays alternate to keep real time.
    delays = [10 * (round(100 * (n + 1) / rate) - round(100 * n / rate)) for n in range(rate)]
    first, *rest = (frame.quantize(255, Image.Quantize.MEDIANCUT) for frame in frames)
    first.save(path, "GIF", save_all=True, append_images=rest, duration=list(islice(cycle(delays), count)), loop=0)


def sheet(pictures: Sequence[Image.Image], most_columns: int) -> Image.Image:
    width, height = (side + _SHEET_GAP for side in pictures[0].size)
    rows = math.ceil(len(pictures) / most_columns)
    columns = math.ceil(len(pictures) / rows)
    size = columns * width - _SHEET_GAP, rows * height - _SHEET_GAP
    whole = Image.new("RGB", size, "white")
    for index, picture in enumerate(pictures):
        whole.paste(picture, (index % columns * width, index // columns * height))
    return whole
