"""A study's results as one document, and as tables."""

from collections.abc import Mapping, Sequence
from statistics import fmean, median
from typing import Any

from morphogen.studies.problem import Result
from morphogen.studies.statistics import against_the_first, median_with_interval
from morphogen.studies.study import Study

Results = Mapping[str, Sequence[Result]]
Rows = list[dict[str, Any]]


def summarise_study(study: Study, results: Results) -> dict[str, Any]:
    """What `morphogen compare --json` prints."""
    targeted = any(run.solved is not None for runs in results.values() for run in runs)
    return {
        "study": study.name,
        "description": study.description,
        "problem": study.problem,
        "evaluations": study.evaluations,
        "progress": study.first.progress,
        "conditions": [_condition(name, runs, targeted) for name, runs in results.items()],
        "comparisons": [
            {"measure": measure, **test}
            for measure in ("score", *["evaluations"] * targeted, *study.first.compared)
            for test in against_the_first(
                {name: [(r.measures | vars(r))[measure] for r in runs] for name, runs in results.items()}
            )
        ],
    }


def _condition(name: str, runs: Sequence[Result], targeted: bool) -> dict[str, Any]:
    keys = dict.fromkeys(key for run in runs for key in run.measures if key != "verified")
    verdicts = [run.measures["verified"] for run in runs if "verified" in run.measures]
    return {
        "name": name,
        **median_with_interval([run.score for run in runs]),
        "mean_evaluations": fmean(run.evaluations for run in runs),
        "solved": sum(bool(run.solved) for run in runs) if targeted else None,
        "verified": sum(map(bool, verdicts)) if verdicts else None,
        "cpu_seconds": sum(run.cpu_seconds for run in runs),
        # Dotted measures are counts, and runs are pooled. Of the others, the median is given.
        "measures": {k: (sum if "." in k else median)([run.measures.get(k, 0) for run in runs]) for k in keys},
        "runs": [
            {key: getattr(run, key) for key in ("seed", "score", "evaluations", "solved", "cpu_seconds", "measures")}
            for run in runs
        ],
    }


def tables(summary: dict[str, Any], results: Results) -> dict[str, Rows]:
    """The rows of each CSV file."""
    conditions = summary["conditions"]
    return {
        "runs": [{"condition": each["name"], **run} for each in conditions for run in each["runs"]],
        "conditions": [{key: value for key, value in each.items() if key != "runs"} for each in conditions],
        "comparisons": [{"condition": conditions[0]["name"], **test} for test in summary["comparisons"]],
        "curves": [
            {"condition": name, "seed": run.seed, "evaluations": run.evaluations * done // len(run.curve), "best": best}
            for name, runs in results.items()
            for run in runs
            for done, best in enumerate(run.curve, 1)
        ],
    }
