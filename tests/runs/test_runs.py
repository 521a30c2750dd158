import json
import resource
import shutil
import signal
import sqlite3
import subprocess
import sys
from contextlib import closing, contextmanager
from importlib.metadata import version
from pathlib import Path

import psutil
import pytest

import morphogen as mg
from tests.evaluation.test_evaluator import gone
from tests.support import COMMAND, FIRST_CHAMPIONS, ROOT, TINY_OPTIONS, cli, cli_json, contents, query, tiny, wait_until

LONG = 24


@pytest.fixture(scope="module")
def never_stopped(tmp_path_factory):
    return contents(mg.evolve(tiny(generations=LONG), tmp_path_factory.mktemp("long"), workers=0).folder)


@pytest.fixture
def run(finished_run):
    return mg.Run(shutil.copytree(finished_run.folder, "run"))


@contextmanager
def live_run(generations=LONG, **options):
    words = ["evolve", "--out", "run", "--generations", str(generations), "--workers", "2", *TINY_OPTIONS]
    with psutil.Popen([*COMMAND, *words], stderr=subprocess.PIPE, text=True, **options) as process:
        try:
            assert any(line.startswith("generation 1 ") for line in process.stderr)
            yield process
        finally:
            if process.poll() is None:
                process.kill()


def test_a_seed_gives_the_same_run_at_any_worker_count(finished_run):
    assert contents(mg.evolve(tiny(generations=6), "three", workers=3).folder) == contents(finished_run.folder)
    other = mg.evolve(tiny(generations=6, seed=1), "other", workers=0)
    assert other.summary()["history"] != finished_run.summary()["history"]


@pytest.mark.parametrize(("stop", "code"), [(signal.SIGINT, 130), (signal.SIGTERM, 130), (signal.SIGKILL, -9)])
def test_a_stopped_run_resumes_as_if_it_had_never_stopped(never_stopped, stop, code):
    with live_run() as process:
        children = process.children()
        process.send_signal(stop)
        assert process.wait() == code
        wait_until(lambda: all(map(gone, children)))
        message = process.stderr.read()
    assert "Traceback" not in message
    assert ("morphogen resume run" in message) == (code == 130)
    assert 2 <= cli_json("show", "run")["generations"] < LONG
    assert cli_json("resume", "run", "--workers", 1)["finished"]
    assert contents("run") == never_stopped


def test_an_extended_run_equals_one_that_was_long_from_the_start(run, never_stopped):
    mg.resume(run, LONG, workers=0)
    assert contents("run") == never_stopped
    assert run.changes() == [{"generation": 6, "key": "generations", "old": 6, "new": LONG}]


def test_a_run_killed_while_it_saves_resumes_from_its_last_whole_generation(run, never_stopped):
    script = """
import os, morphogen as mg
from morphogen.runs.store.writing import Checkpoint
save = Checkpoint.write
def save_and_die(checkpoint, database):
    database.execute("PRAGMA cache_size = 1")
    save(checkpoint, database)
    os.kill(os.getpid(), 9)
Checkpoint.write = save_and_die
mg.resume("run", 9, workers=0)
"""
    assert subprocess.run([sys.executable, "-c", script]).returncode == -9
    assert Path("run/run.sqlite-journal").exists()
    assert run.summary()["generations"] == 6
    assert contents(mg.resume(run, LONG, workers=0).folder) == never_stopped


def test_a_full_disk_stops_the_run_with_a_message_and_loses_nothing(run, never_stopped):
    room = Path("run/run.sqlite").stat().st_size + 30_000
    limited = {"preexec_fn": lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (room, room))}
    result = cli("resume", "run", "--generations", LONG, "--workers", 0, code=1, **limited)
    assert "Every whole generation is kept" in result.stderr
    assert 6 < run.summary()["generations"] < LONG
    assert contents(mg.resume(run, workers=0).folder) == never_stopped


def test_a_second_writer_is_refused_while_readers_go_on():
    with live_run(generations=100_000):
        assert "another process" in cli("resume", "run", code=2).stderr
        summary = cli_json("show", "run")
        assert (summary["finished"], summary["champion"]["held_out_trials"]) == (False, 0)
        assert mg.load_robot("run").genome


def test_a_run_is_never_overwritten(run):
    before = contents("run")
    with pytest.raises(mg.InputError, match="already holds a run"):
        mg.evolve(tiny(), "run")
    assert contents("run") == before
    folders = [mg.evolve(tiny(generations=1), workers=0).folder for _ in range(2)]
    assert folders == [Path("runs/flat-seed0"), Path("runs/flat-seed0-2")]


def test_resuming_a_finished_run_changes_nothing(run):
    before = contents("run")
    assert contents(mg.resume(run, workers=0).folder) == before
    assert run.changes() == []


def test_changed_settings_take_effect_and_are_recorded(run):
    mg.resume(run, 8, settings={"population.size": 14, "task.duration": 0.4}, workers=0)
    assert [row["population"] for row in run.summary()["history"]] == [10] * 6 + [14] * 2
    assert {"generation": 6, "key": "task.duration", "old": 0.6, "new": 0.4} in run.changes()
    assert run.champion().task["duration"] == 0.4
    # Scores under the old task no longer count toward anyone's mean.
    assert query("run", "SELECT max(trials) FROM members WHERE generation = 6") == [(1,)]


@pytest.mark.parametrize(
    ("generations", "settings", "message"),
    [
        (9, {"seed": 4}, "seed"),
        (9, {"encoding.kind": "direct"}, "cannot change"),
        (3, {}, "already has 6"),
        (None, {"physics.hz": 480}, "no generation is left"),
    ],
)
def test_an_impossible_resume_is_refused(run, generations, settings, message):
    with pytest.raises(mg.InputError, match=message):
        mg.resume(run, generations, settings=settings)
    assert run.changes() == []


def test_every_individual_is_stored_with_its_ancestry(finished_run):
    ((count, highest),) = query(finished_run.folder, "SELECT count(*), max(id) FROM individuals")
    assert count == highest + 1 > 40
    for individual in map(finished_run.individual, range(count)):
        assert bool(individual.parents) == bool(individual.mutations) == (individual.born > 0)
        inherited = {gene.marking for parent in individual.parents for gene in finished_run.individual(parent).genome}
        mutated = {marking for mutation in individual.mutations for marking in mutation.genes}
        assert individual.born == 0 or {gene.marking for gene in individual.genome} ^ inherited <= mutated
    versions = json.loads(query(finished_run.folder, "SELECT versions FROM settings")[0][0])
    assert versions["morphogen"] == mg.__version__
    assert versions["numba"] == version("numba")


def test_the_champion_is_kept_when_its_line_dies_out(run):
    mg.resume(run, 20, settings={"population.elites": 0, "mutation.step": [1, 1], "mutation.traits": 30}, workers=0)
    champion = run.summary()["champion"]["individual"]
    assert query("run", f"SELECT max(generation) FROM members WHERE individual = {champion}")[0][0] < 19


def test_the_reported_fitness_comes_from_trials_that_chose_nothing(finished_run):
    champion = finished_run.summary()["champion"]
    seen = {score for (score,) in query(finished_run.folder, "SELECT fitness FROM members")}
    assert champion["held_out_trials"] == 3
    assert champion["fitness"] not in seen


def test_a_run_has_one_held_out_fitness(finished_run):
    champion = finished_run.summary()["champion"]
    assert champion["verification"]["checks"][0].items() >= {"name": "held_out", "value": champion["fitness"]}.items()


def test_generations_draw_physics_steps_from_the_whole_range():
    courses = mg.Experiment().courses()
    assert {courses.in_full(generation).conditions[0].physics.hz for generation in range(60)} == {
        120,
        150,
        180,
        210,
        240,
    }


def test_a_run_from_a_robot_starts_with_its_genome_and_issues_new_markings(finished_run):
    champion = finished_run.champion()
    run = mg.evolve(tiny(generations=2, seed=5), "next", start_from=champion, workers=0)
    assert run.robot(0).genome == champion.genome
    known = {gene["marking"] for gene in champion.genome.genes}
    new = {gene.marking for identity in range(15) for gene in run.individual(identity).genome} - known
    assert min(new) > max(known)


def test_a_run_in_which_nobody_is_viable_stops_and_names_the_cause(finished_run):
    data = json.loads(mg.export(finished_run, "headless.json")[0].read_text())
    data["genome"]["genes"] = [gene for gene in data["genome"]["genes"] if gene["effect"]["kind"] != "segment"]
    Path("headless.json").write_text(json.dumps(data))
    with pytest.raises(mg.MorphogenError, match="inviable: no segment gene"):
        mg.evolve(tiny(), "run", start_from="headless.json", workers=0)
    assert mg.Run("run").summary()["champion"] is None


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        (lambda path: query("run", "PRAGMA user_version = 99"), "format 99 is newer"),
        (lambda path: path.write_bytes(path.read_bytes()[:9000]), "damaged or cut short"),
        (lambda path: path.write_bytes(b""), "not a morphogen run"),
    ],
)
def test_an_unreadable_run_is_refused_with_the_cause(run, damage, message):
    damage(Path("run/run.sqlite"))
    with pytest.raises(mg.InputError, match=message):
        run.summary()


def test_a_run_on_several_tasks_combines_their_scores_and_verifies_each():
    def first_scores(task, **settings):
        run = mg.evolve(tiny(settings | {"selection.screen": False}, task=task, generations=1), workers=0)
        return run, [score for (score,) in query(run.folder, "SELECT score FROM members ORDER BY individual")]

    alone = list(zip(*(first_scores(task)[1] for task in ("flat", "swim")), strict=True))
    run, means = first_scores(["flat", "swim"])
    assert means == pytest.approx([sum(pair) / 2 for pair in alone])
    assert first_scores(["flat", "swim"], selection={"combine": "min"})[1] == [min(pair) for pair in alone]
    summary = mg.resume(run, 2, workers=0).summary()
    assert summary["tasks"] == ["flat", "swim"]
    assert {check["task"] for check in summary["champion"]["verification"]["checks"]} == {"flat", "swim"}
    champion, tasks = summary["champion"], summary["champion"]["tasks"]
    for key in ("fitness", "speed"):
        assert champion[key] == pytest.approx((tasks[0][key] + tasks[1][key]) / 2)
    for row in (row for row in run.table() if row["trials"] == 1):
        assert row["terms.flat.progress"] != row["terms.swim.progress"]
        assert sum(value for key, value in row.items() if key.startswith("terms.")) == pytest.approx(row["fitness"])


def test_motors_stronger_than_the_task_pays_for_are_refused():
    with pytest.raises(mg.InputError, match=r"raise task\.objective\.strength"):
        mg.evolve(tiny({"encoding.limb_strength": 9000}))


def test_a_reader_that_holds_the_file_neither_stops_the_run_nor_changes_it(finished_run):
    readers, saved = [], []

    def read_for_three_generations(latest):
        if latest.generation == 0:
            readers.append(sqlite3.connect("run/run.sqlite"))
            readers[0].execute("BEGIN").execute("SELECT * FROM members").fetchone()
        saved.append(len(query("run", "SELECT * FROM generations")))
        if latest.generation == 3:
            readers[0].close()

    mg.evolve(tiny(generations=6), "run", workers=0, on_generation=read_for_three_generations)
    assert saved == [1, 1, 1, 1, 5, 6]
    assert contents("run") == contents(finished_run.folder)


def test_a_run_waits_at_its_end_for_a_reader_and_says_so(run, never_stopped):
    with closing(sqlite3.connect("run/run.sqlite")) as reader:
        reader.execute("BEGIN").execute("SELECT * FROM members").fetchone()
        words = ["resume", "run", "--generations", str(LONG), "--workers", "0"]
        with subprocess.Popen(
            [*COMMAND, *words], stderr=subprocess.PIPE, stdout=subprocess.DEVNULL, text=True
        ) as process:
            assert any("waiting for it to let go" in line for line in process.stderr)
            reader.rollback()
            process.stderr.read()
    assert (process.returncode, contents("run")) == (0, never_stopped)


def test_the_table_has_a_row_for_each_individual_and_each_can_be_had_as_a_robot(finished_run):
    table = finished_run.table()
    assert [row["id"] for row in table] == list(
        range(query(finished_run.folder, "SELECT count(*) FROM individuals")[0][0])
    )
    assert {tuple(row) for row in table} == {tuple(table[0])}
    assert not any(isinstance(cell, list | dict) for row in table for cell in row.values())
    for row in table[::7]:
        robot, individual = finished_run.robot(row["id"]), finished_run.individual(row["id"])
        assert (len(robot.body.parts), len(individual.genome)) == (row["links"], row["genes"])
        assert tuple(parent for parent in (row["parent"], row["mate"]) if parent is not None) == individual.parents
    assert finished_run.robot(finished_run.champion_id()) == finished_run.champion()
    with pytest.raises(mg.InputError, match="has no individual"):
        finished_run.robot(len(table))


def test_the_callback_gets_each_row_of_the_history():
    heard = []
    history = mg.evolve(tiny(generations=3), workers=0, on_generation=heard.append).summary()["history"]
    assert [{key: getattr(latest, key) for key in history[0]} for latest in heard] == history
    assert [latest.generations_left for latest in heard] == [2, 1, 0]


def test_a_run_stops_at_a_fitness_and_goes_on_if_asked_for_more(finished_run):
    best = [row["best"] for row in finished_run.summary()["history"]]
    run = mg.evolve(tiny({"stop.fitness": max(best[:5])}, generations=6), workers=0)
    summary = mg.resume(run, workers=0).summary()
    assert (summary["generations"], summary["finished"]) == (best.index(max(best[:5])) + 1, True)
    assert summary["stopped_by"] == "stop.fitness"
    assert contents(mg.resume(run, 6, workers=0).folder) == contents(finished_run.folder)


def test_a_run_stops_when_its_minutes_are_spent():
    summary = mg.evolve(tiny({"stop.minutes": 1e-9}), workers=0).summary()
    assert (summary["generations"], summary["finished"], summary["stopped_by"]) == (1, True, "stop.minutes")


def test_resume_notices_an_edited_plugin_and_lets_no_old_score_count():
    plugin = "import morphogen as mg\nBONUS = {}\nmg.objective('mine')(lambda trace, _: trace.speed + BONUS)"
    Path("mine.py").write_text(plugin.format(100))
    options = ("--plugin", "mine.py", "--workers", 0)
    cli("evolve", "--out", "run", "--generations", 2, *TINY_OPTIONS, "--set", "task.objective.kind=mine", *options)
    assert "has changed" not in cli("resume", "run", "--generations", 3, *options).stderr
    Path("mine.py").write_text(plugin.format(0))
    assert "objective mine has changed" in cli("resume", "run", *options, code=2).stderr
    result = cli("resume", "run", "--generations", 4, *options)
    assert "objective mine has changed" in result.stderr
    assert "From generation 3: code of the objective mine" in result.stdout
    assert query("run", "SELECT max(fitness) < 50 FROM members WHERE generation = 3") == [(1,)]


@pytest.mark.parametrize("release", [None, "0.3.1"])
def test_an_untouched_init_file_does_not_change_a_run_from_a_robot(release):
    file = ROOT / "tests/stored" / release / "experiment.toml" if release else cli("init") and "experiment.toml"
    settings = {"generations": 1, "population.size": 2, "task.duration": 0.2, "selection.verify_trials": 1}
    run = mg.evolve(mg.Experiment.load(file).changed(settings), start_from=FIRST_CHAMPIONS / "jump.json", workers=0)
    assert run.experiment.encoding.max_links == len(run.champion().body.parts) == 20


def test_a_run_opens_in_a_folder_whose_name_means_something_in_an_address(finished_run):
    folder = shutil.copytree(finished_run.folder, "50%25 größer?mode=ro#1")
    assert mg.Run(folder).summary() == finished_run.summary()
