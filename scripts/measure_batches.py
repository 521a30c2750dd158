"""Measure how the time and memory of `morphogen evaluate` grow with the number of robot files."""

import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

import psutil

import morphogen as mg


def measure(count: int) -> tuple[float, float]:
    """Seconds, and the peak memory of any one process in MB, for one trial of each file."""
    quadruped = mg.load_robot("quadruped")
    with tempfile.TemporaryDirectory() as folder:
        for index in range(count):
            controller = replace(quadruped.controller, frequency=1 + index / count)
            mg.export(replace(quadruped, controller=controller), Path(folder, f"{index}.json"))
        started, peak = time.monotonic(), 0.0
        command = [sys.executable, "-m", "morphogen", "evaluate", folder, "--trials", "1", "--json"]
        driver = psutil.Popen(command, stdout=subprocess.DEVNULL)
        while driver.poll() is None:
            with suppress(psutil.NoSuchProcess):
                peak = max(peak, *(process.memory_info().rss / 1e6 for process in (driver, *driver.children())))
            time.sleep(0.1)
        if driver.returncode:
            sys.exit("evaluate failed")
        return time.monotonic() - started, peak


if __name__ == "__main__":
    print("| files | seconds | peak MB |\n| --- | --- | --- |")
    for files in (200, 2000):
        print("| {:,} | {:.1f} | {:.0f} |".format(files, *measure(files)), flush=True)
