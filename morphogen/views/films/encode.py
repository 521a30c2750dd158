"""Encoding pictures as MP4, GIF or PNG. All of it happens in memory, so a killed render leaves nothing behind."""

import io
import math
from collections.abc import Iterable, Sequence
from itertools import pairwise
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
from PIL import Image

# Smooth synthetic pictures gain little from B-frames or a fine search for motion, which would double the time.
_X264_OPTIONS = {"crf": "19", "preset": "veryfast", "x264-params": "bframes=0:me=dia:subme=1"}
# FFmpeg's numbers for them. Our pictures are sRGB, which shares its primaries with BT.709.
_BT709, _SRGB_TRANSFER = 1, 13
_GIF_TICKS_PER_SECOND, _MILLISECONDS_PER_GIF_TICK = 100, 10
_SHEET_GAP = 4


def mp4_bytes(frames: Iterable[Image.Image], size: tuple[int, int], rate: int) -> bytes:
    import av
    from av.video.reformatter import ColorRange, Colorspace, VideoReformatter

    width, height = size
    buffer = io.BytesIO()
    with av.open(buffer, "w", format="mp4") as container:
        stream = container.add_stream("libx264", rate=rate, options=_X264_OPTIONS)
        codec = stream.codec_context
        codec.width, codec.height = size
        # The common format halves the colour planes, which needs even sides.
        codec.pix_fmt = "yuv444p" if width % 2 or height % 2 else "yuv420p"
        codec.colorspace = codec.color_primaries = _BT709
        codec.color_trc = _SRGB_TRANSFER
        codec.color_range = ColorRange.MPEG

        # Left to itself, the encoder would convert by the matrix of BT.601, whatever the tags say.
        reformatter = VideoReformatter()
        for frame in frames:
            # Four bytes for a pixel convert twice as fast as three.
            pixels = np.frombuffer(frame.tobytes("raw", "RGBX"), np.uint8).reshape(height, width, 4)
            rgb = av.VideoFrame.from_numpy_buffer(pixels, "rgba")
            yuv = reformatter.reformat(
                rgb, format=codec.pix_fmt, dst_colorspace=Colorspace.ITU709, dst_color_range=ColorRange.MPEG
            )
            container.mux(stream.encode(yuv))
        container.mux(stream.encode())
    return _streamable(buffer.getvalue())


def _streamable(mp4: bytes) -> bytes:
    """With its index first, so that it can play while it downloads. FFmpeg can move the index only in a real file."""
    import av

    with TemporaryDirectory() as folder:
        path = Path(folder) / "film.mp4"
        with (
            av.open(io.BytesIO(mp4), "r") as source,
            av.open(str(path), "w", options={"movflags": "+faststart"}) as copy,
        ):
            stream = copy.add_stream_from_template(source.streams.video[0])
            for packet in source.demux():
                # An empty packet marks the end.
                if packet.size:
                    packet.stream = stream
                    copy.mux(packet)
        return path.read_bytes()


def gif_bytes(frames: Iterable[Image.Image], rate: int) -> bytes:
    # This imports numba, which takes a moment.
    from morphogen.views.films.palette import quantized

    pictures = list(quantized(frames))
    # GIF counts in whole ticks, so the delays alternate to keep real time.
    ticks = [round(index * _GIF_TICKS_PER_SECOND / rate) for index in range(len(pictures) + 1)]
    delays = [(end - start) * _MILLISECONDS_PER_GIF_TICK for start, end in pairwise(ticks)]
    buffer = io.BytesIO()
    pictures[0].save(buffer, "GIF", save_all=True, append_images=pictures[1:], duration=delays, loop=0)
    return buffer.getvalue()


def png_bytes(picture: Image.Image) -> bytes:
    buffer = io.BytesIO()
    picture.save(buffer, "PNG")
    return buffer.getvalue()


def sheet(pictures: Sequence[Image.Image], most_columns: int) -> Image.Image:
    """The pictures in a grid, with rows as even as can be."""
    cell_width, cell_height = (side + _SHEET_GAP for side in pictures[0].size)
    rows = math.ceil(len(pictures) / most_columns)
    columns = math.ceil(len(pictures) / rows)
    size = columns * cell_width - _SHEET_GAP, rows * cell_height - _SHEET_GAP
    whole = Image.new("RGB", size, "white")
    for index, picture in enumerate(pictures):
        row, column = divmod(index, columns)
        whole.paste(picture, (column * cell_width, row * cell_height))
    return whole
