"""Commands from start to end, small and large."""

import shutil
import sys
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory

import psutil

import morphogen as mg
from benchmarks.evolution import default_run
from benchmarks.rivals import RUNNER, Bench, Release, heading, row, write_for_any_release

BATCH = 2000
# Trials this brief leave the sizes of a run as they are, and make a long one quick.
BRIEF = {"task.duration": 0.3, "task.settle": 0.1, "selection.verify_trials": 0}


def commands(bench: Bench) -> None:
    heading("command", *(f"{release.name}: CPU s" for release in bench.releases))
    with TemporaryDirectory() as scratch:
        quadruped, batch = mg.load_robot("quadruped"), Path(scratch, "batch")
        for index in range(BATCH):
            controller = replace(quadruped.controller, frequency=1 + index / BATCH)
            write_for_any_release(replace(quadruped, controller=controller), batch / f"{index}.json")
        film = ("--set", "task.duration=10", "--out", "film.mp4")
        jobs = {
            "`evaluate`, 1 robot": ("evaluate", "quadruped", "--trials", 1),
            f"`evaluate`, {BATCH:,} robots for 1 s": ("evaluate", batch, "--trials", 1, "--set", "task.duration=1"),
            "`verify`, 25 links": ("verify", RUNNER),
            "`render`, 10 s on flat ground": ("render", RUNNER, *film),
            "`render`, 10 s on rough ground": ("render", RUNNER.with_stem("rough"), *film),
            "`show`, a default run": ("show", "verified"),
            "`report`, a default run": ("report", "verified", "--out", "report.html"),
        }
        for release in bench.releases:
            # A default run holds a verdict, which its report would otherwise have to make.
            shutil.copytree(default_run(release, bench.seeds[0])[0], release.folder / "verified", dirs_exist_ok=True)
        longer = ("--generations", mg.Experiment().generations + 1, "--set", "selection.verify_trials=1")
        bench.ours.command("resume", "verified", *longer)
        bench.ours.command("render", "quadruped", "--set", "task.duration=0.1", "--out", "compiled.mp4")
        for name, words in jobs.items():
            costs = [release.command(*words) for release in bench.releases]
            row(name, *(cost.cpu_seconds for cost in costs))


def long_run(bench: Bench) -> None:
    """Ten times the default run's generations."""
    experiment, folder = mg.Experiment().changed(BRIEF), bench.ours.folder / "long"
    generations, driver, memory = 10 * experiment.generations, psutil.Process(), []

    def note_memory(_: mg.Generation) -> None:
        memory.append([each.memory_info().rss / 1e6 for each in (driver, *driver.children())])

    shutil.rmtree(folder, ignore_errors=True)
    mg.evolve(experiment.changed({"generations": generations}), folder, on_generation=note_memory)
    heading("after generation", "driver MB", "largest worker MB")
    for number in (generations // 10, generations // 2, generations - 1):
        row(number, round(memory[number][0]), round(max(memory[number][1:])))
    print(f"\n{(folder / 'run.sqlite').stat().st_size / 1e6:.0f} MB on disk\n")
    heading("command", "CPU s")
    for words in (["show"], ["resume", "--generations", generations + 1], ["report", "--out", "long.html"]):
        cost = bench.ours.command(*words, folder)
        row(f"`{words[0]}`", cost.cpu_seconds)


def start_up(bench: Bench) -> None:
    """With nothing compiled yet, and then again."""
    heading("command", "first time, s", "later, s")
    one_generation = ("--generations", 1, "--set", "population.size=4", "--set", "selection.verify_trials=0")
    for words in (("--help",), ("show", "champion-flat"), ("evaluate", "quadruped"), ("evolve", *one_generation)):
        with TemporaryDirectory() as scratch:
            release = Release(sys.executable, Path(scratch))
            row(f"`{words[0]}`", *(release.command(*words, NUMBA_CACHE_DIR=scratch).seconds for _ in range(2)))
