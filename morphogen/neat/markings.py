"""Historical markings: numbers that tell which genes share an origin."""

from collections.abc import Container, Hashable
from typing import Protocol, TypeVar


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
        issued.append(self.next_marking)
        self.next_marking += 1
        return issued[-1]

    def start_generation(self) -> None:
        self._issued.clear()
