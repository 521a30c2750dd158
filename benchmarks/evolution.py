"""The default run: what its champion does, and what that cost."""

import json
import shutil
from pathlib import Path
from statistics import median

from benchmarks.rivals import Bench, Release, heading, row


def default_run(release: Release, seed: int) -> tuple[Path, float]:
    """Its folder and its CPU seconds, without `verify`. The baseline cannot do with less than one trial of that."""
    folder, record = release.folder / f"seed{seed}", release.folder / f"seed{seed}.json"
    if not record.exists():
        shutil.rmtree(folder, ignore_errors=True)
        verifying = f"selection.verify_trials={int(release.is_baseline)}"
        cost = release.command("evolve", "--seed", seed, "--out", folder, "--set", verifying)
        record.write_text(json.dumps(cost._asdict()))
    return folder, json.loads(record.read_text())["cpu_seconds"]


def evolution(bench: Bench) -> None:
    heading("release", "seed", "m/s", "CPU s", "MB on disk", "links", "limbs", "genes", "verify")
    for release in bench.releases:
        figures = []
        for seed in bench.seeds:
            folder, cpu_seconds = default_run(release, seed)
            champion = json.loads(release.command("show", folder, "--json").output)["champion"]
            figures.append((champion["speed"] or 0.0, cpu_seconds, (folder / "run.sqlite").stat().st_size / 1e6))
            sizes = [champion[key] for key in ("links", "limbs", "genes")]
            row(release.name, seed, *figures[-1], *sizes, "" if release.is_baseline else verdict(release, folder))
        row(release.name, "median", *map(median, zip(*figures, strict=True)), "", "", "", "")


def verdict(release: Release, robot: object) -> str:
    checks = json.loads(release.command("verify", robot, "--json", may_fail=True).output)["checks"]
    return ", ".join(f"{check['name']} {check['value']}" for check in checks if not check["passed"]) or "passes"
