from pathlib import Path

import pytest

import morphogen as mg
from morphogen.bundled import bundled
from morphogen.runs.template import experiment_template, setting_tables
from morphogen.schema import to_data


def load(text, encoding="utf-8", **options):
    Path("experiment.toml").write_bytes(text.encode(encoding))
    return mg.Experiment.load("experiment.toml", **options)


def test_the_template_holds_the_defaults_and_explains_each():
    assert to_data(load(experiment_template())) == to_data(mg.Experiment())
    assert all(entry.meaning for table in setting_tables() for entry in table.entries)


@pytest.mark.parametrize("name", bundled("tasks"))
def test_the_template_leaves_any_task_as_it_is(name):
    assert load(experiment_template(), tasks=[name]).task == mg.load_task(name)


def test_a_file_as_people_type_it_reads_like_a_clean_one():
    clean = load('[task]\nname = "flat"\nduration = 4.0\n[population]\nsize = 20\n[physics]\nengine = "pybullet"')
    typed = '\r\n[Task]\r\nName = "FLAT"\r\nduration = 4\r\n\r\n[POPULATION]\r\nsize = 20.0\r\n'
    typed += '[physics]\r\nengine = "PyBullet"'
    assert load(typed, "utf-8-sig") == clean


def test_a_task_file_is_found_beside_its_experiment_and_is_not_needed_later():
    Path("study").mkdir()
    Path("study/icy.toml").write_text("[terrain]\nfriction = [0.1, 0.2]")
    Path("study/experiment.toml").write_text('task = "icy.toml"')
    experiment = mg.Experiment.load("study/experiment.toml").changed({"task.duration": 2})
    assert (experiment.task.name, experiment.task.terrain.friction, experiment.task.duration) == ("icy", (0.1, 0.2), 2)
    assert mg.Experiment.stored(to_data(experiment), "run").task == experiment.task


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("[population]\nsiez = 3", "unknown key 'population.siez'; did you mean 'population.size'"),
        ("[populaton]\nsize = 3", "unknown key 'populaton.size'; did you mean 'population.size'"),
        ("hz = 480", "did you mean 'physics.hz'"),
        ("task.duraton = 3", "unknown key 'task.duraton'; did you mean 'task.duration'"),
        ("task.duration = nan", "task.duration = nan: it should be a finite number"),
        ("population.size = 0", "population.size = 0: it should be greater than or equal to 2"),
        ("population = 50", "population = 50: it should be a table"),
        ("physics.hz = 500", "the nearest is 510"),
        ("encoding.kind = 'lisp'", "encoding.kind = 'lisp' is unknown; choose from developmental, direct"),
        ("encoding.max_links = 500", "less than or equal to 120"),
        ("encoding.limb_length = [0.3, 0.1]", "lower end first"),
        ("task = 3", "task = 3: it should be"),
        ("task = 'ruogh'", "did you mean 'rough'"),
        ("task = ''", "neither a task file"),
        ("\n", "the file is empty"),
        ("format = 3", "newer than this release"),
        ("seed = ", "not valid TOML"),
        ("seed = 1\nSEED = 2", "given twice"),
        pytest.param("a" + ".a" * 50 + " = 1", "nested deeper", id="deep"),
        pytest.param(f'"{"a." * 9000}" = 1', "nested deeper", id="deep within quotes"),
        pytest.param("#" * 100_000, "larger than the limit", id="large"),
    ],
)
def test_a_wrong_file_is_refused_with_the_key_and_the_fix(text, message):
    with pytest.raises(mg.InputError, match=rf"^experiment\.toml: .*{message}"):
        load(text)


def test_another_text_encoding_is_named_as_the_cause():
    with pytest.raises(mg.InputError, match="save it as UTF-8"):
        load("seed = 1", "utf-16")


def test_changes_to_the_task_apply_to_every_task_of_a_list():
    experiment = load('[task]\nname = ["rough", "swim"]\nduration = 3').changed({"task.settle": 1})
    assert [(t.terrain.kind, t.duration, t.settle) for t in experiment.tasks] == [("rough", 3, 1), ("water", 3, 1)]


@pytest.mark.parametrize("dots", [1, 2])
def test_a_dot_in_the_name_of_an_option_is_only_a_dot(dots):
    name = ".".join("abc"[: dots + 1])
    experiment = load(f'task.objective.options = {{"{name}" = 1}}').changed({"task.objective.options.x.y": 2})
    assert experiment.task.objective.options == {name: 1, "x.y": 2}
