"""An encoding bound to its settings, held to its contract, and completed with what comes for free."""

import zlib
from collections.abc import Callable, Mapping, Sequence
from contextlib import AbstractContextManager, nullcontext
from itertools import pairwise
from typing import Any

from pydantic import PydanticUserError, TypeAdapter

from morphogen.creature.controller import check_wiring
from morphogen.creature.overlap import overlap_in
from morphogen.creature.robot import Creature, Heredity, Inviable
from morphogen.encodings import likeness
from morphogen.encodings.encoding import ENCODINGS
from morphogen.encodings.settings import EncodingSettings
from morphogen.errors import InputError
from morphogen.files import in_lower_case
from morphogen.neat.alignment import separation
from morphogen.neat.breeding import Birth, Offspring, conceive, mix
from morphogen.neat.encoding import Mutation, Packed
from morphogen.neat.markings import Markings
from morphogen.registry import blamed_on, broken
from morphogen.schema import Settings, adapter_for, from_data, from_numpy, to_data
from morphogen.seeds import Rng

# A worker cannot make these from a user's type, whose annotations may be mere names there. They are sent to it.
_CODECS: dict[Any, tuple[Any, Any]] = {}


class BoundEncoding:
    def __init__(self, settings: EncodingSettings, tables: Mapping[str, Settings], company: Sequence[str] = ()) -> None:
        """`tables` are those of the experiment, by name. The encoding gets those that it `reads`, or `company`."""
        offered = {**tables, "company": company}
        self.name, self.settings = settings.kind, settings
        kind = ENCODINGS.get(self.name, "encoding.kind")
        self.plugins = ENCODINGS.plugins(self.name)
        with self._blame("__init__"):
            self.encoding: Any = kind(settings, **{name: offered[name] for name in getattr(kind, "reads", ())})
        self.max_genes: int = getattr(self.encoding, "max_genes", settings.max_genes)
        self.can_refine = hasattr(self.encoding, "refine")
        self._validator, self._serializer = _CODECS.get(self.encoding.genome_type) or self._new_codec()
        self.install()

    def _new_codec(self) -> tuple[Any, Any]:
        try:
            adapter: TypeAdapter[Any] = adapter_for(self.encoding.genome_type)
            adapter.json_schema()
        except (PydanticUserError, TypeError) as error:
            fault = f"cannot go to and from JSON ({str(error).splitlines()[0]})"
            raise self._broken("genome_type", fault, "dataclasses, tuples, lists, dicts, numbers and text") from None
        return adapter.validator, adapter.serializer

    def install(self) -> None:
        """Let this process bind the same encoding anew at no cost, also after it was sent here."""
        _CODECS[self.encoding.genome_type] = self._validator, self._serializer

    def found(self, markings: Markings, rng: Rng) -> Any:
        with self._blame("found"):
            return self.encoding.found(markings, rng)

    def mutate(self, genome: Any, markings: Markings, rng: Rng) -> tuple[Any, tuple[Mutation, ...]]:
        with self._blame("mutate"):
            result = self.encoding.mutate(genome, markings, rng)
        match result:
            case (child, [*records]) if all(isinstance(record, Mutation) for record in records):
                return child, tuple(records)
        raise self._broken("mutate", f"returned {result!r:.80}", "a pair: the new genome, and a list of mg.Mutation")

    def develop(self, genome: Any) -> Creature | Inviable:
        with self._blame("develop"):
            grown = self.encoding.develop(genome)
        if not isinstance(grown, Creature | Inviable):
            raise self._broken("develop", f"returned {grown!r:.80}", "an mg.Creature or an mg.Inviable")
        # The bundled encodings meet these conditions by construction, and their tests hold them to it.
        return self._vetted(grown) if self.plugins and isinstance(grown, Creature) else grown

    def _vetted(self, grown: Creature) -> Creature | Inviable:
        try:
            creature = from_data(Creature, to_data(grown), "its creature")
            check_wiring(creature.body, creature.controller)
        except InputError as error:
            raise self._broken("develop", f"is at fault: {error}", "a valid body and controller") from None
        if len(creature.body.parts) > self.settings.max_links:
            return Inviable(f"it has more parts than encoding.max_links, {self.settings.max_links}")
        reason = overlap_in(creature.body)
        return Inviable(reason) if reason else creature

    def expressed(self, genome: Any) -> dict[int, set[str]] | None:
        """For each gene that makes something, the names of the parts in which it acts; if the encoding can say."""
        with self._blame("expressed"):
            return self.encoding.expressed(genome) if hasattr(self.encoding, "expressed") else None

    def conceive(self, birth: Birth, genomes: Sequence[Any], markings: Markings, rng: Rng) -> Offspring:
        if not genomes:
            return Offspring(self.found(markings, rng), (), 0)
        if is_marked(genomes[0]):
            return conceive(birth, genomes, self, markings, rng)
        if len(genomes) > 1 and birth.method != "refine":
            return Offspring(*self.mutate(self.cross(birth, genomes[0], genomes[1], rng), markings, rng), 2)
        return Offspring(*self.mutate(genomes[0], markings, rng), 1)

    def cross(self, birth: Birth, first: Any, second: Any, rng: Rng) -> Any:
        if is_marked(first):
            return mix(birth, first, second, self, rng)
        with self._blame("cross"):
            return self.encoding.cross(first, second, rng) if hasattr(self.encoding, "cross") else first

    def blend(self, first: Any, second: Any, share: float) -> Any:
        if hasattr(self.encoding, "blend"):
            with self._blame("blend"):
                return self.encoding.blend(first, second, share)
        (gene,) = self._validator.validate_python(likeness.blended(self._plain(first), self._plain(second), share))
        return gene

    @property
    def refine(self) -> Callable[[Any, Sequence[Any], Rng], Any] | None:
        return self._refine if self.can_refine else None

    def _refine(self, gene: Any, counterparts: Sequence[Any], rng: Rng) -> Any:
        with self._blame("refine"):
            return self.encoding.refine(gene, counterparts, rng)

    @property
    def explore(self) -> Callable[[Any, float, Rng], Any] | None:
        return self._explore if hasattr(self.encoding, "explore") else None

    def _explore(self, genome: Any, share: float, rng: Rng) -> Any:
        with self._blame("explore"):
            return self.encoding.explore(genome, share, rng)

    def difference(self, first: Any, second: Any) -> float:
        return likeness.difference(self._plain(first), self._plain(second))

    def separation(self, first: Any, second: Any) -> tuple[int, float]:
        """The number of genes that only one of two genomes has, and the mean difference of the rest."""
        own = getattr(self.encoding, "difference", None)
        with self._blame("difference"):
            if is_marked(first):
                return separation(first, second, own or self.difference)
            return 0, own(first, second) if own else likeness.difference(self.to_data(first), self.to_data(second))

    def adopt(self, genome: Any, donor: "BoundEncoding") -> Any:
        """The genome of a robot, as the first founder of a run."""
        if donor.name == self.name:
            return genome
        if self.encoding.genome_type != donor.encoding.genome_type:
            raise InputError(
                f"--from: the encoding '{self.name}' cannot take a genome of '{donor.name}'; leave encoding.kind out"
            )
        if not hasattr(self.encoding, "adopt"):
            return genome
        with self._blame("adopt"):
            return self.encoding.adopt(genome, donor.settings, Markings(donor.next_marking(genome)))

    def next_marking(self, genome: Any) -> int:
        """A marking may also serve as a name within a gene, so every whole number counts as taken."""
        return likeness.largest_whole_number(self.to_data(genome)) + 1 if is_marked(genome) else 1

    def count_genes(self, genome: Any) -> int:
        return len(genome) if isinstance(genome, tuple | list) else 1

    def check_and_pack(self, genome: Any) -> Packed:
        return self.pack(genome, foreign=True)

    def pack(self, genome: Any, foreign: bool = False) -> Packed:
        try:
            text = self._serializer.to_json(genome, warnings=False, fallback=from_numpy)
            if self.plugins or foreign:
                self._validator.validate_json(text)
        except ValueError as error:
            cause = " ".join(str(error).partition("For further")[0].split())
            fault = f"does not fit a genome that found or mutate made ({cause[:200]})"
            raise self._broken("genome_type", fault, "every genome to be of that type") from None
        markings = markings_in(genome)
        if any(earlier >= later for earlier, later in pairwise(markings)):
            raise self._broken("mutate", f"gave the markings {markings}", "genes sorted by marking, each marking once")
        return Packed(zlib.compress(text), markings)

    def unpack(self, packed: Packed) -> Any:
        return self._validator.validate_json(zlib.decompress(packed.data))

    def to_data(self, genome: Any) -> Any:
        return self._serializer.to_python(
            genome, mode="json", exclude_none=not self.plugins, warnings=False, fallback=from_numpy
        )

    def from_data(self, genes: Any, source: object) -> Any:
        data = genes if self.plugins else in_lower_case(genes)
        return from_data(self.encoding.genome_type, data, source, "genome.genes", self._validator)

    def heredity(self, genome: Any) -> Heredity:
        return Heredity(self.to_data(genome), to_data(self.settings))

    def _plain(self, gene: Any) -> Any:
        return self.to_data((gene,))

    def _blame(self, method: str) -> AbstractContextManager[None]:
        return blamed_on("encoding", self.name, method) if self.plugins else nullcontext()

    def _broken(self, method: str, fault: str, expected: str) -> InputError:
        return broken("encoding", self.name, method, fault, expected)


def is_marked(genome: Any) -> bool:
    return isinstance(genome, tuple) and all(hasattr(gene, "marking") for gene in genome)


def markings_in(genome: Any) -> tuple[int, ...]:
    return tuple(gene.marking for gene in genome) if is_marked(genome) else ()
