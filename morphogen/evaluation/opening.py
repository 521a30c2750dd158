"""Choosing where work is done: in this process, on this machine's cores, or on a cluster."""

from contextlib import AbstractContextManager, nullcontext
from importlib.util import find_spec

from morphogen.arguments import checked
from morphogen.errors import InputError
from morphogen.evaluation.evaluator import Evaluator, on_this_machine

Workers = int | Evaluator | None
"""A number of processes, by default one for each usable core and 0 for none; or an evaluator that is open already."""


@checked
def open_evaluator(workers: int | None = None, scheduler: str | None = None) -> Evaluator:
    """Pass it as `workers` to any number of calls, which then do not pay for starting processes."""
    if scheduler is None:
        return on_this_machine(workers)
    if workers is not None:
        raise InputError("give workers or a scheduler, not both; a cluster uses all its workers' threads")
    if not find_spec("distributed"):
        raise InputError('a scheduler needs Dask; run: pip install "morphogen[cluster]"')
    from morphogen.evaluation.cluster import ClusterEvaluator

    return ClusterEvaluator(scheduler)


def evaluator_for(workers: Workers, scheduler: str | None = None) -> AbstractContextManager[Evaluator]:
    """One that is open already stays open after the block."""
    if not isinstance(workers, Evaluator):
        return open_evaluator(workers, scheduler)
    if scheduler is not None:
        raise InputError("give an open evaluator or a scheduler, not both")
    return nullcontext(workers)
