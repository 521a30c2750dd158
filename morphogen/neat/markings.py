"""Historical markings: numbers that tell which genes share an origin."""

from collections.abc import Container, Hashable, Sequence
from typing import Protocol, TypeVar

# Far above any real marking, and with room for a thousand million children to have a range each.
_FIRST_PROVISIONAL = 2**52
_PROVISIONAL_RANGE = 2**20


class Marked(Protocol):
    @property
    def marking(self) -> int: ...


G = TypeVar("G", bound=Marked)


class Markings:
    """Numbers innovations in the order in which they appear."""

    def __init__(self, next_marking: int = 1) -> None:
        self.next_marking = next_marking
        self._issued: dict[Hashable, list[int]] = {}

    def issue(self, innovation: Hashable, taken: Container[int] = ()) -> int:
        """The marking of `innovation`, which is the same for all genomes of one generation.

        `taken` holds the markings of the receiving genome: if it makes one innovation twice,
        those are two genes.
        """
        issued = self._issued.setdefault(innovation, [])
        for marking in issued:
            if marking not in taken:
                return marking
        issued.append(self._new_marking(innovation))
        return issued[-1]

    def start_generation(self) -> None:
        self._issued.clear()

    def grant(self, application: "Application") -> tuple[int, ...]:
        """The real markings for those that a child was given provisionally."""
        real: dict[int, int] = {}
        for provisional, innovation in application.innovations.items():
            real[provisional] = self.issue(_renumbered(innovation, real), real.values())
        return tuple(real.values())

    def _new_marking(self, innovation: Hashable) -> int:
        self.next_marking += 1
        return self.next_marking - 1


class Application(Markings):
    """For one child that is bred away from the `Markings` of its run.

    If it turns out to need new markings, it applies for them, and is then bred again with those `granted`.
    """

    def __init__(self, child: int, granted: Sequence[int] = ()) -> None:
        super().__init__(_FIRST_PROVISIONAL + child * _PROVISIONAL_RANGE)
        self._granted = list(granted)
        self.innovations: dict[int, Hashable] = {}
        """Those that have only a provisional marking, by that marking."""

    def _new_marking(self, innovation: Hashable) -> int:
        if self._granted:
            return self._granted.pop(0)
        self.innovations[self.next_marking] = innovation
        return super()._new_marking(innovation)


def _renumbered(innovation: Hashable, real: dict[int, int]) -> Hashable:
    """An innovation may name a gene that is new itself, as a link to a new neuron does."""
    if type(innovation) is tuple:
        return tuple(_renumbered(piece, real) for piece in innovation)
    return real.get(innovation, innovation) if isinstance(innovation, int) else innovation
