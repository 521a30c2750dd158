"""The searches by name, and one that is bound to its settings and held to its contract."""

import json
from collections.abc import Callable, Mapping, Sequence
from contextlib import AbstractContextManager, nullcontext
from numbers import Real
from typing import Any, TypeVar, get_args

from morphogen.errors import InputError
from morphogen.neat.breeding import Birth, Method
from morphogen.neat.encoding import Packed
from morphogen.neat.individual import Individual
from morphogen.neat.species import Species
from morphogen.registry import Registry, blamed_on, broken, check_class
from morphogen.searches import coevolution
from morphogen.searches.map_elites import MapElites
from morphogen.searches.neat import NeatSearch
from morphogen.searches.novelty import Novelty
from morphogen.searches.pareto import Pareto
from morphogen.searches.search import Elite, Genomes, Member, Result, Search, SearchSettings
from morphogen.seeds import Rng

C = TypeVar("C", bound=type)

_METHODS = {"ask": "size, rng", "tell": "results", "contenders": "", "state": "", "restore": "state"}
INDIVIDUAL = "@individual"
"""In a stored state, the only key of an object that stands for an individual: its id, fitness and trials."""

SEARCHES = Registry[Callable[..., Search]](
    __name__,
    "search",
    {
        "neat": NeatSearch,
        "map-elites": MapElites,
        "novelty": Novelty,
        "pareto": Pareto,
        coevolution.KIND: coevolution.Coevolution,
    },
)


def search(name: str) -> Callable[[C], C]:
    """Decorate a class that has the methods of `Search`. Its name then serves as `search.kind`."""

    def accept(code: C) -> Callable[..., Search]:
        check_class(code, "search", name, _METHODS, SearchSettings)
        return code

    return SEARCHES.decorator(name, accept)


class BoundSearch:
    def __init__(self, settings: SearchSettings, genomes: Genomes, tables: Mapping[str, object]) -> None:
        """`tables` are those of the experiment, by name and `scales`. The search gets those that it `reads`."""
        self.name = settings.kind
        kind = SEARCHES.get(self.name, "search.kind")
        self.plugins = SEARCHES.plugins(self.name)
        with self._blame("__init__"):
            self._search: Any = kind(settings, genomes, **{name: tables[name] for name in getattr(kind, "reads", ())})

    def ask(self, size: int, rng: Rng) -> list[Member | Birth]:
        with self._blame("ask"):
            asked = list(self._search.ask(size, rng))
        if len(asked) != size:
            raise self._broken("ask", f"gave {len(asked)} entries", f"{size}, which is population.size")
        for entry in asked if self.plugins else ():
            if not (_is_member(entry) or _is_birth(entry)):
                raise self._broken("ask", f"gave {entry!r:.80}", "an individual, or mg.Birth with a list of them")
        again = [entry.id for entry in asked if isinstance(entry, Individual)]
        if len(set(again)) < len(again):
            raise self._broken("ask", "gave one individual twice", "each at most once in a generation")
        return asked

    def own_genome(self, birth: Birth, check_and_pack: Callable[[Any], Packed]) -> Packed | None:
        """The genome that the search itself made for this birth, if any."""
        try:
            return None if birth.genome is None else check_and_pack(birth.genome)
        except InputError:
            raise self._broken("ask", f"gave the genome {birth.genome!r:.80}", "the encoding's genome_type") from None

    def tell(self, results: Sequence[Result]) -> None:
        with self._blame("tell"):
            self._search.tell(results)

    def contenders(self) -> list[Member]:
        return self._members("contenders")

    def landmarks(self) -> list[Member]:
        return self._members("landmarks")

    def elites(self) -> Sequence[Elite]:
        found = self._optional("elites") or ()
        if self.plugins and not (isinstance(found, Sequence) and all(map(_is_elite, found))):
            raise self._broken("elites", f"returned {found!r:.80}", "a list of mg.Elite(individual, descriptors)")
        return found

    def species(self) -> Sequence[Species[Packed]]:
        return self._optional("species") or ()

    @property
    def coevolves(self) -> bool:
        return hasattr(self._search, "opponents")

    def opponents(self, rng: Rng) -> list[Member]:
        return self._members("opponents", rng)

    def challenge(self, beats: Callable[[Member, Member], bool]) -> None:
        self._optional("challenge", beats)

    def forget(self) -> None:
        self._optional("forget")

    def save(self) -> tuple[str, set[int]]:
        """The state as JSON, and the ids of the individuals in it."""
        remembered = set()

        def plain(value: Any) -> Any:
            if isinstance(value, Individual):
                remembered.add(value.id)
                return {INDIVIDUAL: (value.id, value.fitness, value.trials)}
            if hasattr(value, "tolist"):
                return value.tolist()
            raise self._broken("state", f"holds {value!r:.80}", "only dicts, lists, numbers, text and individuals")

        with self._blame("state"):
            state = self._search.state()
        try:
            return json.dumps(state, default=plain, separators=(",", ":")), remembered
        except TypeError as error:
            raise self._broken("state", f"is not JSON ({error})", "text for the keys of its dicts") from None

    def restore(self, text: str, load: Callable[[int, float | None, int], Member]) -> None:
        """`load` gets an individual's id, fitness and trials."""
        state = json.loads(text, object_hook=lambda table: load(*table[INDIVIDUAL]) if INDIVIDUAL in table else table)
        with self._blame("restore"):
            self._search.restore(state)

    def _members(self, method: str, *arguments: object) -> list[Member]:
        found = self._optional(method, *arguments)
        if hasattr(self._search, method) and not (isinstance(found, Sequence) and all(map(_is_member, found))):
            raise self._broken(method, f"returned {found!r:.80}", "a list of individuals, as results hold them")
        return list(found or ())

    def _optional(self, method: str, *arguments: object) -> Any:
        with self._blame(method):
            return getattr(self._search, method, lambda *_: None)(*arguments)

    def _blame(self, method: str) -> AbstractContextManager[None]:
        return blamed_on("search", self.name, method) if self.plugins else nullcontext()

    def _broken(self, method: str, fault: str, expected: str) -> InputError:
        return broken("search", self.name, method, fault, expected)


def _is_member(entry: object) -> bool:
    return isinstance(entry, Individual) and isinstance(entry.genome, Packed)


def _is_elite(entry: object) -> bool:
    return (
        isinstance(entry, Elite)
        and _is_member(entry.individual)
        and isinstance(entry.descriptors, Mapping)
        and all(isinstance(value, Real) for value in entry.descriptors.values())
    )


def _is_birth(entry: object) -> bool:
    return (
        isinstance(entry, Birth)
        and isinstance(entry.parents, Sequence)
        and all(map(_is_member, entry.parents))
        and entry.method in get_args(Method)
    )
