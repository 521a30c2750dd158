import pytest
from hypothesis import given
from hypothesis import strategies as st

from morphogen.studies.plot import study_plot
from morphogen.studies.problem import Result
from morphogen.studies.statistics import against_the_first, holm, median_with_interval

samples = st.lists(st.integers(-20, 20), min_size=1, max_size=12)


def test_holm_scales_the_smallest_most_and_keeps_their_order():
    assert holm([0.04, 0.01, 0.03, 0.9]) == pytest.approx([0.09, 0.04, 0.09, 0.9])


def test_five_runs_that_all_beat_five_others_have_the_exact_chance():
    tests = against_the_first({"ours": [6, 7, 8, 9, 10], "worse": [1, 2, 4, 5, 3], "same": [6, 7, 8, 9, 10]})
    assert tests[0] == pytest.approx(
        {"against": "worse", "p": 2 / 252, "p_holm": 4 / 252, "a12": 1, "median_gain": 5 / 3}
    )
    assert (tests[1]["p_holm"], tests[1]["a12"]) == (1, 0.5)


@given(samples, samples)
def test_the_effect_size_is_the_share_of_pairs_won(first, second):
    (test,) = against_the_first({"a": first, "b": second})
    wins = sum((a > b) + (a == b) / 2 for a in first for b in second)
    assert test["a12"] == pytest.approx(wins / len(first) / len(second))
    assert 0 < test["p"] == test["p_holm"] <= 1


def test_the_interval_of_a_median_is_near_that_from_order_statistics():
    assert median_with_interval(range(101)) == pytest.approx({"median": 50, "low": 40, "high": 60}, abs=1)
    assert median_with_interval([3.0]) == {"median": 3, "low": 3, "high": 3}


def test_a_failed_run_ranks_below_every_score():
    assert median_with_interval([None, -9.0, 1.0]) == {"median": -9, "low": None, "high": 1}
    assert median_with_interval([None, 1.0])["median"] is None
    assert (
        against_the_first({"a": [-1e9, -1e9], "b": [None, None]})[0].items() >= {"a12": 1, "median_gain": None}.items()
    )


def test_curves_are_lined_up_by_evaluations_and_not_by_generations():
    curves = {(1, 2, 3, 4): 40, (10, 30): 40, (5,): 10}
    runs = [Result(0, 1.0, evaluations, None, curve, {}) for curve, evaluations in curves.items()]
    summary = {"progress": "best", "conditions": [{"name": "a", "solved": None, "median": 1, "low": 1, "high": 1}]}
    (median,) = study_plot(summary, {"a": runs}).axes[0].lines
    assert median.get_xydata().tolist() == [[10, 5], [20, 5], [30, 5], [40, 5]]
    (alone,) = study_plot(summary, {"a": [runs[0], runs[1], runs[1]]}).axes[0].lines
    assert alone.get_ydata()[[1, 3]].tolist() == [10, 30]
