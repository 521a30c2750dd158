import shutil
from dataclasses import replace
from pathlib import Path

import pytest
from playwright.sync_api import sync_playwright

import morphogen as mg
from morphogen.genetics.ancestry import ancestors, gene_origins
from morphogen.views.plots.map import elite_chart
from tests.support import CHIMERA, needs, query, tiny

NASTY = '</script><img src=x onerror="window.hacked=1">$\\frac$'


@pytest.fixture(scope="module")
def browser():
    needs("chromium")
    with sync_playwright() as playwright:
        quiet = ["--disable-background-networking", "--disable-component-update", "--disable-quic"]
        yield playwright.chromium.launch(executable_path=shutil.which("chromium"), args=quiet)


@pytest.fixture
def visit(browser):
    context, faults = browser.new_context(offline=True), []

    def open_page(path):
        page = context.new_page()
        page.on("pageerror", faults.append)
        page.on("request", lambda request: request.url.startswith(("file:", "data:")) or faults.append(request.url))
        page.goto(Path(path).absolute().as_uri())
        return page

    yield open_page
    context.close()
    assert faults == []


@pytest.fixture(scope="module")
def eventful_run(tmp_path_factory):
    """It starts from a robot, has a task of its own with an awkward name, and changes its settings."""
    task = mg.load_task("rough").model_copy(update={"name": NASTY})
    experiment = tiny({"mutation.duplicate_gene": 0.9, "population.refine": 0}, task=task, seed=3, generations=4)
    run = mg.evolve(experiment, tmp_path_factory.mktemp("eventful"), start_from="champion-jump", workers=0)
    return mg.resume(run, 7, settings={"physics.hz": 150}, workers=0)


def test_the_report_works_offline_and_its_player_plays_scrubs_and_orbits(visit, eventful_run):
    page = visit(mg.report(eventful_run, "report.html", workers=0))
    assert NASTY in page.locator("h1").inner_text()
    assert page.evaluate("window.hacked") is None
    assert page.evaluate("[...document.images].every(image => image.naturalWidth > 100)")
    champion = eventful_run.summary()["champion"]
    assert page.locator("#knockouts tr").count() == champion["genes"] + 1
    assert page.locator("#checks tr").count() == len(champion["verification"]["checks"]) + 1
    assert page.locator("#ancestors figure").count() == len(ancestors(eventful_run))

    def picture():
        return page.evaluate("document.querySelector('canvas').toDataURL()")

    page.wait_for_function("document.querySelector('#player input').value > 0")
    page.locator("#player input").fill("3")
    early = picture()
    page.locator("#player input").fill("12")
    late = picture()
    assert (page.locator("#player output").inner_text(), page.locator("#player button").inner_text()) == (
        "0.40 s",
        "Play",
    )
    page.locator("#player canvas").drag_to(page.locator("#player canvas"), target_position={"x": 100, "y": 100})
    assert len({early, late, picture()}) == 3

    page.locator("#lineage input").fill("1")
    page.locator("#ancestors figure").last.click()
    assert page.locator("#lineage button").inner_text() == "Pause"


@pytest.mark.parametrize("body", [None, CHIMERA], ids=["capsules", "all shapes"])
def test_a_robot_shows_itself_in_a_notebook(visit, body):
    standing = mg.Task(name="standing", objective={"tilt": 3.1})
    robot = (
        mg.Robot(NASTY, body, task=standing.model_dump()) if body else replace(mg.load_robot("quadruped"), name=NASTY)
    )
    Path("cell.html").write_text(robot._repr_html_())
    frame = visit("cell.html").frames[1]
    frame.wait_for_function("document.querySelector('#player input').value > 0")
    assert frame.evaluate("document.querySelector('#player input').max") == "180"


def test_a_live_run_is_reported_as_unfinished_and_an_empty_one_is_refused():
    def report_and_stop(progress):
        mg.report("run", "live.html", workers=0)
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        mg.evolve(tiny(), "run", workers=0, on_generation=report_and_stop)
    assert "unfinished" in Path("live.html").read_text()

    mg.objective("broken")(lambda *_: 1 / 0)
    with pytest.raises(mg.MorphogenError):
        mg.evolve(tiny({"task.objective.kind": "broken"}), "empty", workers=0)
    for write in (lambda: mg.report("empty", "out.html"), lambda: mg.render("empty", "out.gif")):
        with pytest.raises(mg.InputError, match="no generation is finished"):
            write()
    assert not list(Path().glob("*out.*"))


def test_ancestors_run_from_a_founder_to_the_champion(finished_run):
    line = ancestors(finished_run)
    assert (line[0].generation, len(line[0].robot.genome.genes)) == (0, 6)
    assert line[-1].robot == finished_run.champion()
    assert [each.generation for each in line] == sorted({each.generation for each in line})


def test_the_gene_tree_dates_each_duplication_and_has_a_line_for_each_gene(eventful_run):
    genes = eventful_run.individual(eventful_run.champion_id()).genome
    origins = gene_origins(eventful_run, genes)
    everyone = [eventful_run.individual(n) for (n,) in query(eventful_run.folder, "SELECT id FROM individuals")]
    assert any(origin.generation > 0 for origin in origins.values())
    for gene in genes:
        first = min(each.born for each in everyone if gene.marking in {g.marking for g in each.genome})
        assert (origins[gene.marking].generation, origins[gene.marking].source) == (first, gene.source)
    figure = mg.plots.gene_tree(eventful_run, mg.plots.BODY_KINDS + mg.plots.BRAIN_KINDS)
    assert {int(text.get_text().split()[0]) for text in figure.axes[0].texts} == origins.keys()


def test_plots_hold_the_runs_numbers_and_a_long_run_is_sampled(finished_run, monkeypatch):
    best = [row["best"] for row in finished_run.summary()["history"]]
    assert mg.plots.fitness(finished_run).axes[0].lines[0].get_ydata().tolist() == best
    assert mg.plots.species(finished_run).axes[0].get_ylim() == (0, 10)
    monkeypatch.setattr("morphogen.views.plots.history._MOST_POINTS", 2)
    assert mg.plots.complexity(finished_run).axes[0].lines[0].get_xdata().tolist() == [0, 3, 5]


def test_the_gait_diagram_has_a_row_for_each_foot_or_for_each_joint_of_a_swimmer():
    feet = [label.get_text() for label in mg.plots.gait("quadruped").axes[0].get_yticklabels()]
    assert feet == ["front_left_shin", "hind_left_shin", "front_right_shin", "hind_right_shin"]
    assert len(mg.plots.gait("snake", "swim").axes[0].lines) == 10


def test_no_plot_or_caption_passes_an_estimate_off_as_measured(finished_run):
    assert "mean, estimated" in [line.get_label() for line in mg.plots.fitness(finished_run).axes[0].lines]
    judged = {row["id"] for row in finished_run.table() if row["judged_trials"]}
    for ancestor in ancestors(finished_run):
        assert ("fitness" in ancestor.caption) == (int(ancestor.robot.name.rpartition("-")[2]) in judged)


@pytest.mark.parametrize("kind", ["map-elites", "pareto"])
def test_a_click_on_an_elite_plays_that_creature_and_stays_with_it(visit, kind):
    search = {"kind": kind} | ({"minimise": "length"} if kind == "pareto" else {})
    run = mg.evolve(tiny({"search": search}, generations=5), workers=0)
    elites, page = run.summary()["elites"], visit(mg.report(run, "report.html", workers=0))
    spots = page.locator("#map button")
    assert spots.count() == len(elites) > 1
    assert spots.first.get_attribute("title").startswith(f"elite {elites[-1]['id']}:")
    spots.first.dispatch_event("click")
    slider, pictures = page.locator("#elites input"), set()
    first, last = int(slider.get_attribute("max")) * (1 - 1 / len(elites)), int(slider.get_attribute("max"))
    page.wait_for_function(f"document.querySelector('#elites input').value > {last - 10}")
    page.wait_for_function(f"document.querySelector('#elites input').value < {last - 10}")
    assert int(slider.input_value()) > 0.7 * first
    for spot in (spots.first, spots.last):
        spot.dispatch_event("click")
        page.locator("#elites button").click()
        slider.fill(slider.input_value())
        pictures.add(page.evaluate("document.querySelector('#elites canvas').toDataURL()"))
    assert len(pictures) == 2
    assert int(slider.input_value()) < first


def test_each_cell_of_a_map_lies_where_its_descriptors_say(finished_run):
    run = mg.evolve(tiny({"search.kind": "map-elites"}, generations=4), workers=0)
    figure, places = elite_chart(run)
    to_data = figure.transFigure + figure.axes[0].transData.inverted()
    for elite in run.summary()["elites"]:
        centre = places[elite["id"]].transformed(to_data).get_points().mean(axis=0)
        assert centre.tolist() == pytest.approx([elite["descriptors"][name] for name in ("links", "limbs")], abs=1e-6)
    with pytest.raises(mg.InputError, match="has no elites"):
        mg.plots.elites(finished_run)


def test_the_report_of_a_contest_plays_a_match_and_shows_the_levels_of_dominance(visit):
    brief = {"population.size": 4, "coevolution.dominance_trials": 1, "selection.elite_trials": 1}
    run = mg.evolve(tiny(brief, task="cube", generations=2), "run", workers=0)
    page = visit(mg.report(run, "report.html", workers=0))
    assert page.locator("#map button").count() == len(run.summary()["elites"])
    assert "Dominance" in page.locator("h2").all_inner_texts()
