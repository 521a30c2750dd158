"""What a run needs from an encoding, and how users add their own."""

from collections.abc import Callable, Sequence
from typing import Any, Protocol, TypeVar

from morphogen.creature.robot import Creature, Inviable
from morphogen.encodings.cppn import Cppn
from morphogen.encodings.developmental.encoding import DevelopmentalEncoding
from morphogen.encodings.direct import DirectEncoding
from morphogen.encodings.lsystem import LSystem
from morphogen.encodings.reshape import Reshape
from morphogen.encodings.settings import EncodingSettings
from morphogen.neat.encoding import Mutation
from morphogen.neat.markings import Markings
from morphogen.registry import Registry, broken, check_class
from morphogen.seeds import Rng

Genome = TypeVar("Genome")
C = TypeVar("C", bound=type)

_METHODS = {"found": "markings, rng", "mutate": "genome, markings, rng", "develop": "genome"}


class Encoding(Protocol[Genome]):
    """It is made with its settings, keeps no state, and draws random numbers from `rng` alone.

    docs/extending.md lists what else it may offer.
    """

    @property
    def genome_type(self) -> Any:
        """A type that pydantic can take to and from JSON. A tuple of genes with a `marking` is crossed for free."""

    def found(self, markings: Markings, rng: Rng) -> Genome:
        """A genome for the first generation."""

    def mutate(self, genome: Genome, markings: Markings, rng: Rng) -> tuple[Genome, Sequence[Mutation]]:
        """A changed copy of `genome`, and what was done to it."""

    def develop(self, genome: Genome) -> Creature | Inviable:
        """The creature that the genome grows, or why it grows none."""


ENCODINGS = Registry[Callable[..., Encoding[Any]]](
    __name__,
    "encoding",
    {
        "developmental": DevelopmentalEncoding,
        "direct": DirectEncoding,
        "lsystem": LSystem,
        "cppn": Cppn,
        "reshape": Reshape,
    },
)


def encoding(name: str) -> Callable[[C], C]:
    """Decorate a class that has the members of `Encoding`. Its name then serves as `encoding.kind`."""

    def accept(code: C) -> Callable[..., Encoding[Any]]:
        check_class(code, "encoding", name, _METHODS, EncodingSettings)
        if not hasattr(code, "genome_type"):
            raise broken("encoding", name, "genome_type", "is missing", "the type of a genome, as in tuple[Gene, ...]")
        return code

    return ENCODINGS.decorator(name, accept)
