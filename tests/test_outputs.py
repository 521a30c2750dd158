"""Writing never destroys: every command that writes, used as a careless user would."""

import os
import resource
import shutil
import signal
import subprocess
from pathlib import Path

import pytest

import morphogen as mg
from tests.support import COMMAND, cli, files_here

SHORT = {"settings": {"task.duration": 0.2}, "workers": 0}
QUICKLY = ["--set", "task.duration=0.2", "--workers", "0"]
XOR = {"settings": {"seeds": 1, "evaluations": 100}, "workers": 0}
WRITERS = {
    "rows.csv": lambda out, **force: mg.evaluate("quadruped", trials=1, csv=out, **SHORT, **force),
    **{
        f"film.{suffix}": lambda out, **force: mg.render("quadruped", out, size=(32, 32), **SHORT, **force)
        for suffix in ("mp4", "gif", "png")
    },
    **{
        f"model.{suffix}": lambda out, **force: mg.export("quadruped", out, **force)
        for suffix in ("urdf", "xml", "glb", "stl")
    },
    "model.controller.json": lambda _, **force: mg.export("quadruped", "model.urdf", **force),
    "row000000.npz": lambda _, **force: mg.evaluate("quadruped", trials=1, trajectories=".", **SHORT, **force),
    **{name: lambda _, **force: mg.compare("xor", ".", **XOR, **force) for name in ("study.html", "comparisons.csv")},
}


@pytest.fixture
def run(finished_run):
    return shutil.copytree(finished_run.folder, "run")


def refused(*words, because):
    before = files_here()
    assert because in cli(*words, code=2).stderr
    assert files_here() == before


@pytest.mark.parametrize("name", WRITERS)
def test_a_file_of_another_kind_needs_force_and_an_earlier_output_does_not(name):
    path, write = Path(name), WRITERS[name]
    path.write_text("chapter,words\n1,9000\n")
    path.chmod(0o640)
    with pytest.raises(mg.InputError, match=f"{name}: exists already.*--force"):
        write(name)
    assert files_here() == {name: b"chapter,words\n1,9000\n"}
    write(name, force=True)
    write(name)
    assert b"chapter" not in path.read_bytes()
    assert path.stat().st_mode & 0o777 == 0o640


@pytest.mark.parametrize(
    "words",
    [
        "export hexapod --out mine.json",
        "mutate champion-jump --operator duplicate --out mine.json",
        "evaluate quadruped --trials 1 --csv mine.json",
        "init mine.json",
    ],
)
def test_a_robot_file_is_replaced_only_with_force(words):
    robot = mg.export("quadruped", "mine.json")[0].read_text()
    refused(*words.split(), because="--force")
    cli(*words.split(), "--force")
    assert Path("mine.json").read_text() != robot


@pytest.mark.parametrize("words", ["report run --out notes.html", "knockout run --trials 1 --out notes.png"])
def test_a_page_or_picture_does_not_replace_notes(run, words):
    Path(words.split()[-1]).write_text("<!doctype html><title>My notes</title>")
    refused(*words.split(), because="--force")


@pytest.mark.parametrize(
    "words",
    [
        "export mine.json --out mine.json",
        "export mine.json --out link.json",
        "export link.json --out zoo/../mine.json",
        "export model.controller.json --out model.urdf",
        "mutate mine.json --operator duplicate --out zoo/hard.json",
        "evaluate zoo --csv mine.json",
        "evaluate quadruped --task icy.toml --csv icy.toml",
        "evaluate quadruped --set task=icy.toml --csv icy.toml",
        "evaluate quadruped --plugin mine.py --csv mine.py",
    ],
)
def test_an_input_is_never_replaced_by_whatever_path(words):
    shutil.copy(mg.export("champion-jump", "mine.json")[0], "model.controller.json")
    Path("zoo").mkdir()
    Path("link.json").symlink_to("mine.json")
    Path("zoo/hard.json").hardlink_to("mine.json")
    Path("icy.toml").write_text("duration = 1")
    Path("mine.py").write_text("pass")
    refused(*words.split(), "--force", because="is an input")


@pytest.mark.parametrize("path", ["run/run.sqlite", "run/run.sqlite-journal", "link.csv", "copy.csv"])
def test_a_runs_files_are_never_replaced(run, path):
    Path("link.csv").symlink_to("run/run.sqlite")
    shutil.copy("run/run.sqlite", "copy.csv")
    refused("evaluate", "quadruped", "--csv", path, "--force", because="a run's own files")


def test_a_run_and_a_study_do_not_move_into_each_others_folder(run):
    mg.compare("xor", "study", **XOR)
    refused("compare", "xor", "--out", "run", because="holds a run")
    refused("evolve", "--out", "study", because="holds a study")
    refused("export", "quadruped", "--out", "study/runs/neat/seed0/result.json", "--force", because="a run's own files")


def test_a_device_is_not_replaced():
    os.mkfifo("pipe.csv")
    assert "device or pipe" in cli("evaluate", "quadruped", "--csv", "pipe.csv", "--force", code=2).stderr
    assert Path("pipe.csv").is_fifo()


def test_a_link_stays_a_link():
    mg.export("quadruped", "real.urdf")
    Path("link.urdf").symlink_to("real.urdf")
    mg.export("hexapod", "link.urdf")
    assert Path("link.urdf").is_symlink()
    assert "hexapod" in Path("real.urdf").read_text()


def test_a_failed_evaluate_leaves_the_earlier_table_and_trajectories():
    options = ["--csv", "rows.csv", "--trajectories", "paths", *QUICKLY]
    cli("evaluate", "quadruped", "--trials", 2, *options)
    refused("evaluate", "quadrupid", *options, because="did you mean")
    before = files_here()
    Path("mine.py").write_text(
        "import morphogen\nmorphogen.objective('mine')(lambda trace, _: 1 / (len(trace.body.parts) - 9))"
    )
    cli(
        "evaluate", "hexapod", "quadruped", *options, "--plugin", "mine.py", "--set", "task.objective.kind=mine", code=1
    )
    assert files_here().items() - before.items() == {("mine.py", Path("mine.py").read_bytes())}


def test_a_folder_of_parts_or_trajectories_never_mixes_two_commands_work():
    mg.export("hexapod", "model.stl")
    mg.evaluate("hexapod", trials=3, trajectories="paths", **SHORT)
    Path("paths/notes.txt").write_text("mine")
    parts = mg.export("quadruped", "model.stl")[2:]
    mg.evaluate("quadruped", trials=1, trajectories="paths", **SHORT)
    assert sorted(Path("model-parts").iterdir()) == parts
    assert sorted(path.name for path in Path("paths").iterdir()) == ["notes.txt", "row000000.npz"]


def test_a_model_does_not_lose_its_controller_to_another_robots():
    mg.export("quadruped", "model.urdf")
    mg.export("quadruped", "model.xml")
    refused("export", "hexapod", "--out", "model.glb", because="belongs to model.urdf")


def test_a_full_disk_names_the_file_and_leaves_the_earlier_one():
    mg.export("quadruped", "model.stl")
    before = files_here()
    limited = {"preexec_fn": lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (20_000, 20_000))}
    assert (
        "error: model.stl: cannot write it" in cli("export", "hexapod", "--out", "model.stl", code=1, **limited).stderr
    )
    assert files_here() == before


def test_a_killed_render_shows_progress_and_leaves_nothing_behind():
    words = ["render", "quadruped", "--out", "films/film.mp4", "--size", "1920x1080", "--set", "task.duration=60"]
    with subprocess.Popen([*COMMAND, *words], stderr=subprocess.PIPE, text=True) as process:
        assert process.stderr.readline().startswith("frames: ")
        process.send_signal(signal.SIGKILL)
    assert not list(Path().iterdir())


def test_two_outputs_of_one_command_cannot_share_a_path():
    with pytest.raises(mg.InputError, match="two things to write"):
        mg.evaluate("snake", trials=1, csv="paths/row000000.npz", trajectories="paths", workers=0)
    assert not Path("paths").exists()
