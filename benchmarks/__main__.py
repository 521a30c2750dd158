"""Time every interface beside release 0.3.1 and Gymnasium's Ant, and print Markdown tables. Use an idle machine."""

import argparse
import sys
from pathlib import Path

from benchmarks.champions import champions
from benchmarks.commands import commands, long_run, start_up
from benchmarks.driver import driver, searches
from benchmarks.evolution import evolution
from benchmarks.quality_diversity import quality_diversity
from benchmarks.rivals import Bench, Release
from benchmarks.stepping import environments, trial
from benchmarks.testbed import testbed

PARTS = {
    part.__name__: part
    for part in (
        evolution,
        trial,
        driver,
        searches,
        quality_diversity,
        commands,
        testbed,
        long_run,
        start_up,
        environments,
        champions,
    )
}

parser = argparse.ArgumentParser(prog="python -m benchmarks", description=__doc__)
parser.add_argument("parts", nargs="*", help=f"by default all of: {', '.join(PARTS)}")
parser.add_argument("--baseline", help="the Python of an environment with morphogen[mujoco] 0.3.1")
parser.add_argument("--seeds", type=int, nargs="+", default=[301, 302, 303, 304, 305])
parser.add_argument("--out", type=Path, default=Path("runs/benchmarks"), help="default runs are kept here, and reused")
options = parser.parse_args()
if unknown := set(options.parts) - set(PARTS):
    parser.error(f"no part is called {min(unknown)}; choose from {', '.join(PARTS)}")

out = options.out.absolute()
baseline = options.baseline and Release(options.baseline, out / "baseline", is_baseline=True)
bench = Bench(Release(sys.executable, out / "ours"), baseline, options.seeds)
for name in options.parts or PARTS:
    print(f"\n## {name}\n", flush=True)
    PARTS[name](bench)
