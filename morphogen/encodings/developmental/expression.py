"""Which gene acts where: of the genes that compete at a site, the most specific wins."""

from collections import defaultdict
from collections.abc import Hashable

from morphogen.encodings.developmental.condition import Site
from morphogen.encodings.developmental.genes import Gene, Genome, precedence, role
from morphogen.encodings.developmental.ties import resolved


class Expression:
    """Settles the competition between genes, and keeps a record of it."""

    def __init__(self, genome: Genome) -> None:
        self.whole = resolved(genome)
        """The genes by marking, with every tie worked out."""
        self.rivals: dict[Hashable, list[Gene]] = {}
        for gene in sorted(self.whole.values(), key=precedence):
            self.rivals.setdefault(role(gene.effect), []).append(gene)
        self.winners: dict[Hashable, dict[Site, Gene]] = defaultdict(dict)
        """For each role, the winner at every site that development asked about."""
        self.territories: dict[int, dict[Site, None]] = defaultdict(dict)
        """For each marking, the sites at which that gene made something, in order."""
        self.parts: dict[int, set[str]] = {}
        """For each marking, the names of the parts at those sites."""

    def winner(self, contested: Hashable, site: Site) -> Gene | None:
        for gene in self.rivals.get(contested, ()):
            if gene.condition.holds(site):
                self.winners[contested][site] = gene
                return gene
        return None

    def record(self, gene: Gene, site: Site, part: str) -> None:
        self.territories[gene.marking][site] = None
        self.parts.setdefault(gene.marking, set()).add(part)
