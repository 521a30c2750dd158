"""An L-system: rules rewrite a start symbol some number of times, and the word is then read as a creature.

A segment symbol adds a segment behind the last. The limb symbols that follow it are the parts along its pair of
limbs. Each symbol carries its part's shape and motor circuit, and adds to the phase that the next one starts from.
"""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Annotated, Any

from pydantic import AfterValidator, Field, with_config

from morphogen.creature.robot import Creature, Inviable
from morphogen.encodings.blueprint import ANY_COMPANY, Kind, Module, build, likely_traits, module_ranges
from morphogen.encodings.developmental.encoding import draw_operator
from morphogen.encodings.developmental.genes import Sense
from morphogen.encodings.developmental.perturb import refined_value
from morphogen.encodings.settings import MAX_GENES, EncodingSettings
from morphogen.neat.encoding import Mutation
from morphogen.neat.markings import Markings
from morphogen.schema import CHECKED, Ascending, Share
from morphogen.seeds import Rng, pick

MOST_STEPS = 12
_LONGEST_SUCCESSOR, _LONGEST_WORD = 8, 200
_TRAITS_PERTURBED, _STEPS, _REFINE_SCATTER = 3, (0.012, 0.25), 0.8
_NEEDED_TRAITS, _KNOWN_TRAITS = module_ranges(EncodingSettings()), module_ranges(EncodingSettings(), ANY_COMPANY)

_Steps = Annotated[int, Field(ge=1, le=MOST_STEPS)]


@with_config(CHECKED)
@dataclass(frozen=True, slots=True)
class Rule:
    """A symbol, named by its marking, and what each step rewrites it to."""

    marking: Annotated[int, Field(ge=1, lt=2**53)]
    kind: Kind
    """The `rhythm` symbol is the start. It builds nothing."""
    successor: Annotated[tuple[int, ...], Field(max_length=_LONGEST_SUCCESSOR)]
    traits: dict[str, Annotated[float, Field(ge=-1000, le=1000)]]
    steps: _Steps | None = None
    """Of the start symbol alone: how often the word is rewritten."""
    source: int | None = None

    def trait(self, name: str) -> float:
        """A rule that was bred with no object or opponent about has no trait to steer by one."""
        return self.traits.get(name, 0.0)


def _complete(genome: tuple[Rule, ...]) -> tuple[Rule, ...]:
    for rule in genome:
        needed, known = _NEEDED_TRAITS[rule.kind], _KNOWN_TRAITS[rule.kind]
        if not needed.keys() <= rule.traits.keys() <= known.keys():
            names = (name if name in needed else f"optionally {name}" for name in known)
            raise ValueError(f"the traits of rule {rule.marking} should be {', '.join(names)}")
    if [rule.marking for rule in genome] != sorted({rule.marking for rule in genome}):
        raise ValueError("the rules' markings should all differ, and stand in rising order")
    return genome


Genome = tuple[Rule, ...]
Event = tuple[Genome, Mutation] | None


class LSystem:
    genome_type: Any = Annotated[Genome, Field(min_length=1, max_length=MAX_GENES), AfterValidator(_complete)]
    reads = ("company",)

    class Settings(EncodingSettings):
        """An L-system. A child meets at most one of the rated events, or else a perturbation."""

        steps: Annotated[tuple[_Steps, _Steps], Ascending] = (1, 5)
        """Fewest and most rewritings in a founder, which gains a segment with each."""
        limb_parts: Annotated[tuple[_Steps, _Steps], Ascending] = (1, 2)
        """Fewest and most limb symbols after each of a founder's segments."""
        change_steps: Share = 0.2
        """Rate of rewriting once more, or once less."""
        insert_symbol: Share = 0.05
        """Rate of putting a known symbol into a rule."""
        new_symbol: Share = 0.12
        """Rate of copying a symbol, and putting the copy into a rule after the original or in its place."""
        delete_symbol: Share = 0.05
        """Rate of taking a symbol out of a rule."""
        refine_step: float = Field(default=0.02, gt=0, le=1)
        """Least standard deviation of the change to every trait of a refined child, as a share of its range."""

    def __init__(self, settings: Settings, company: tuple[Sense, ...] = ()) -> None:
        self.settings, self.company, self.ranges = settings, company, module_ranges(settings, company)

    def found(self, markings: Markings, rng: Rng) -> Genome:
        """start -> segment limb... start"""
        settings = self.settings
        steps, parts = (int(rng.integers(*span, endpoint=True)) for span in (settings.steps, settings.limb_parts))
        start, *symbols = (
            markings.issue(("founder", place)) for place in range(2 + min(parts, _LONGEST_SUCCESSOR - 2))
        )
        rules = [Rule(start, "rhythm", (*symbols, start), likely_traits("rhythm", settings, self.company, rng), steps)]
        for symbol in symbols:
            kind: Kind = "limb" if rules[1:] else "segment"
            rules.append(Rule(symbol, kind, (symbol,), likely_traits(kind, settings, self.company, rng)))
        return tuple(rules)

    def develop(self, genome: Genome) -> Creature | Inviable:
        if not (start := _start(genome)):
            return Inviable("it has no start symbol")
        rows: list[list[Module]] = []
        for rule in word_of(genome):
            if rule.kind == "segment":
                before = rows[-1][0].traits["phase"] if rows else 0.0
                rows.append([])
            elif rule.kind == "limb" and rows:
                before = rows[-1][-1].traits["phase"]
            else:
                continue
            rows[-1].append(Module(rule.traits | {"phase": before + rule.traits["phase"]}, rule.marking))
        return build(start.traits, rows, self.settings)

    def expressed(self, genome: Genome) -> dict[int, set[str]]:
        """The start symbol acts in every part."""
        grown, start = self.develop(genome), _start(genome)
        if not start or isinstance(grown, Inviable):
            return {}
        parts = {start.marking: {part.name for part in grown.body.parts}}
        for part in grown.body.parts:
            parts.setdefault(part.gene or start.marking, set()).add(part.name)
        return parts

    def mutate(self, genome: Genome, markings: Markings, rng: Rng) -> tuple[Genome, Sequence[Mutation]]:
        genome = _reachable(genome)
        operators: dict[str, Callable[[Genome], Event]] = {
            "change_steps": lambda rules: _change_steps(rules, rng),
            "insert_symbol": lambda rules: _insert_symbol(rules, rng),
            "new_symbol": lambda rules: _new_symbol(rules, markings, rng),
            "delete_symbol": lambda rules: _delete_symbol(rules, rng),
        }
        operator = draw_operator(operators, self.settings, rng)
        event = operator(genome) if operator and _start(genome) else None
        if event is None or len(event[0]) > max(self.settings.max_genes, len(genome)):
            event = self._perturb(genome, rng)
        return event[0], [event[1]]

    def _perturb(self, genome: Genome, rng: Rng) -> tuple[Genome, Mutation]:
        step, changed = math.exp(rng.uniform(math.log(_STEPS[0]), math.log(_STEPS[1]))), set()
        for _ in range(_TRAITS_PERTURBED):
            rule = pick(genome, rng)
            name, span = pick(list(self.ranges[rule.kind].items()), rng)
            value = span.evolved(rule.trait(name) + rng.normal(0, step * span.width))
            genome = _with(genome, replace(rule, traits=rule.traits | {name: value}))
            changed.add(rule.marking)
        return genome, Mutation("perturb", tuple(sorted(changed)))

    def refine(self, rule: Rule, counterparts: Sequence[Rule], rng: Rng) -> Rule:
        step = self.settings.refine_step
        traits = {
            name: refined_value(
                rule.trait(name), [c.trait(name) for c in counterparts], span, step, _REFINE_SCATTER, rng
            )
            for name, span in self.ranges[rule.kind].items()
        }
        return replace(rule, traits=rule.traits | traits)

    def explore(self, genome: Genome, share: float, rng: Rng) -> Genome:
        """Phases are drawn more often, as a smaller body hardly tested them."""
        rules = []
        for rule in genome:
            fresh = likely_traits(rule.kind, self.settings, self.company, rng).items()
            drawn = {n: value for n, value in fresh if rng.random() < (math.sqrt(share) if n == "phase" else share)}
            rules.append(replace(rule, traits=rule.traits | drawn))
        return tuple(rules)

    def blend(self, first: Rule, second: Rule, share: float) -> Rule:
        spans = self.ranges[first.kind].items()
        traits = {name: span.between(first.trait(name), second.trait(name), share) for name, span in spans}
        nearer = first if share < 0.5 else second
        return replace(nearer, traits=nearer.traits | traits)


def word_of(genome: Genome) -> list[Rule]:
    """A symbol that has lost its rule vanishes. So does the end of a word that is longer than any body."""
    rules, start = {rule.marking: rule for rule in genome}, _start(genome)
    word = [start] if start else []
    for _ in range((start and start.steps) or 1):
        word = [rules[symbol] for rule in word for symbol in rule.successor if symbol in rules][:_LONGEST_WORD]
    return word


def _start(genome: Genome) -> Rule | None:
    return next((rule for rule in genome if rule.kind == "rhythm"), None)


def _with(genome: Genome, *changed: Rule) -> Genome:
    rules = {rule.marking: rule for rule in (*genome, *changed)}
    return tuple(rules[marking] for marking in sorted(rules))


def _reachable(genome: Genome) -> Genome:
    """Without the rules that no rewriting can come to, and the symbols that have no rule."""
    rules, start = {rule.marking: rule for rule in genome}, _start(genome)
    found = [start.marking] if start else list(rules)
    for symbol in found:
        found += [each for each in dict.fromkeys(rules[symbol].successor) if each in rules and each not in found]
    return tuple(
        replace(rules[each], successor=tuple(filter(rules.get, rules[each].successor))) for each in sorted(found)
    )


def _change_steps(genome: Genome, rng: Rng) -> Event:
    start = _start(genome)
    assert start is not None
    steps = (start.steps or 1) + pick((1, 1, 1, -1), rng)
    if not 1 <= steps <= MOST_STEPS:
        return None
    return _with(genome, replace(start, steps=steps)), Mutation("change_steps", (start.marking,))


def _spliced(genome: Genome, rule: Rule, start: int, end: int, symbols: Sequence[int]) -> Genome | None:
    successor = (*rule.successor[:start], *symbols, *rule.successor[end:])
    return _with(genome, replace(rule, successor=successor)) if len(successor) <= _LONGEST_SUCCESSOR else None


def _occurrences(genome: Genome) -> list[tuple[Rule, int]]:
    return [(rule, place) for rule in genome for place in range(len(rule.successor))]


def _insert_symbol(genome: Genome, rng: Rng) -> Event:
    rule = pick(genome, rng)
    place = int(rng.integers(len(rule.successor), endpoint=True))
    changed = _spliced(genome, rule, place, place, [pick(genome, rng).marking])
    return (changed, Mutation("insert_symbol", (rule.marking,))) if changed else None


def _new_symbol(genome: Genome, markings: Markings, rng: Rng) -> Event:
    rules = {rule.marking: rule for rule in genome}
    if not (parts := [each for each in _occurrences(genome) if rules[each[0].successor[each[1]]].kind != "rhythm"]):
        return None
    rule, place = pick(parts, rng)
    original = rules[rule.successor[place]]
    marking = markings.issue(("copy", original.marking, rule.marking, place), rules)
    copy = replace(original, marking=marking, successor=(marking,), source=original.marking)
    changed = _spliced(_with(genome, copy), rule, place + pick((1, 1, 0), rng), place + 1, [marking])
    return (changed, Mutation("duplicate_symbol", (marking,), (original.marking,))) if changed else None


def _delete_symbol(genome: Genome, rng: Rng) -> Event:
    if not (occurrences := _occurrences(genome)):
        return None
    rule, place = pick(occurrences, rng)
    changed = _spliced(genome, rule, place, place + 1, [])
    return (changed, Mutation("delete_symbol", (rule.marking,))) if changed else None
