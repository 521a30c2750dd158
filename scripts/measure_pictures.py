"""Time a ten-second video, and the report of each run given."""

import argparse
import subprocess
import sys
import tempfile
import time
from pathlib import Path


def measure(what: str, name: str, *words: str) -> None:
    with tempfile.TemporaryDirectory() as folder:
        out, started = Path(folder, name), time.monotonic()
        subprocess.run([sys.executable, "-m", "morphogen", *words, "--out", out], check=True, stdout=subprocess.DEVNULL)
        print(f"| {what} | {time.monotonic() - started:.0f} | {out.stat().st_size / 1e6:.1f} |", flush=True)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("runs", nargs="*")
    runs = parser.parse_args().runs
    print("| what | seconds | MB |\n| --- | --- | --- |")
    for robot in ("champion-flat", "champion-rough"):
        measure(f"10 s of `{robot}` at 640x480", "film.mp4", "render", robot, "--set", "task.duration=10")
    for run in runs:
        measure(f"report of {run}", "report.html", "report", run)
