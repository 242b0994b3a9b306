"""Typed expressions and conditions over the columns in scope."""

import re
from collections.abc import Callable
from dataclasses import dataclass, replace

from .constructs import Construct, Dice
from .rewrites import BIG_OPERAND
from .templates import CHOICES, FUNCTIONS, OUTERMOST, SAFE
from .values import EXACT, LITERALS, NARROWER, NUMBERS, ORDERED, PASSED_ON, Kind

HOLE = re.compile(r"\{([a-z_]+)\}")


@dataclass(frozen=True)
class Term:
    sql: str
    kind: Kind


@dataclass(frozen=True)
class Expressions:
    """Makes expressions that never fail, unless `may_fail`."""

    dice: Dice
    columns: list[Term]
    may_fail: bool = False
    # Given these expressions, it makes a condition with a subquery.
    subquery: Callable[["Expressions"], str] | None = None

    def over(self, columns: list[Term]) -> "Expressions":
        return replace(self, columns=columns)

    def column(self, kinds: list[Kind]) -> Term:
        """A column of one of the kinds, or a literal if there is none."""
        if columns := [column for column in self.columns if column.kind in kinds]:
            return self.dice.choice(columns)
        return Term(self.literal(kinds[0]), kinds[0])

    def literal(self, kind: Kind) -> str:
        return self.dice.choice(LITERALS[kind])

    def term(self, kinds: list[Kind], depth: int) -> Term:
        column = self.column(kinds)
        if column.kind in SAFE and self.dice.chance(0.3):
            return Term(self.fill(self.dice.choice(SAFE[column.kind]), depth), column.kind)
        return column

    def of(self, kind: Kind, depth: int) -> str:
        dice = self.dice
        if depth > 0 and self.may_fail and dice.chance(0.4):
            families = [family for family, kinds in FUNCTIONS.items() if kind in kinds]
            if families:
                family = dice.choice(families)
                dice.use(family)
                return self.fill(dice.choice(FUNCTIONS[family][kind]), depth - 1)
        if depth > 0 and kind in SAFE and dice.chance(0.25):
            return self.fill(dice.choice(SAFE[kind]), depth - 1)
        if dice.chance(0.25):
            return self.literal(kind)
        return self.column([kind, *NARROWER.get(kind, [])]).sql

    def fill(self, template: str, depth: int) -> str:
        dice = self.dice
        same = self.column([*EXACT, Kind.TEXT]).kind if "{same}" in template else Kind.INT

        def hole(match: re.Match[str]) -> str:
            match match[1]:
                case "any":
                    return self.of(self.column(PASSED_ON).kind, 0)
                case "number":
                    return self.of(dice.choice(NUMBERS), depth)
                case "same":
                    return self.of(same, depth)
                case "condition":
                    return replace(self, may_fail=False).condition(0)
                case name if name in CHOICES:
                    return dice.choice(CHOICES[name])
                case name:
                    return self.of(Kind(name), depth)

        return HOLE.sub(hole, template)

    def function(self) -> str:
        """A call from any family of functions."""
        dice = self.dice
        templates = [
            (family, template)
            for family, kinds in FUNCTIONS.items()
            for of_kind in kinds.values()
            for template in of_kind
        ]
        if dice.chance(0.35):
            family = dice.choices(list(OUTERMOST), [10, 10, 10, 1])[0]
            dice.use(family)
            return self.fill(dice.choice(OUTERMOST[family]), 0)
        family, template = dice.choice(templates)
        dice.use(family)
        documents = [column for column in self.columns if column.kind == Kind.JSON]
        if family == Construct.JSON_FUNCTION and documents and dice.chance(0.15):
            template = dice.choice(documents).sql + dice.choice(["->{path}", "->>{path}"])
        return self.fill(template, dice.choice([0, 1, 1, 2]))

    def condition(self, depth: int) -> str:
        dice = self.dice
        if depth > 0 and self.subquery and dice.chance(0.25):
            return self.subquery(self)
        if depth > 0 and dice.chance(0.5):
            left, right = self.condition(depth - 1), self.condition(depth - 1)
            return dice.choices(
                [
                    f"({left} OR {right})",
                    f"({left} AND {right})",
                    f"NOT ({left} AND {right})",
                    f"(({left}) XOR ({right}))",
                    f"(({left} OR {right}) IS NOT TRUE)",
                ],
                [8, 4, 2, 1, 1],
            )[0]
        return self._test(self.term(ORDERED, 0) if depth else self.column(ORDERED))

    def _test(self, term: Term) -> str:
        dice = self.dice
        negation = dice.choice(["", "", "NOT "])
        operator = dice.choice(CHOICES["compare"])
        match dice.choice(["compare"] * 4 + ["null", "between", "in", "like", "row"]):
            case "null":
                return f"{term.sql} IS {dice.choice(['', 'NOT '])}NULL"
            case "between":
                low, high = self._peers(term.kind, 2)
                return f"{term.sql} {negation}BETWEEN {low} AND {high}"
            case "in":
                items = self._peers(term.kind, dice.randint(1, 4))
                mark = BIG_OPERAND if term.kind == Kind.BIG else ""
                return f"{mark}{term.sql} {negation}IN ({', '.join(items)})"
            case "like" if term.kind in (Kind.TEXT, Kind.WORD):
                return f"{term.sql} {negation}LIKE {dice.choice(CHOICES['like'])}"
            case "row":
                second = self.column([Kind.INT, Kind.WORD])
                first = self.of(Kind.TIME, 0) if term.kind == Kind.TIME else self._peer(term.kind)
                peers = f"{first}, {self._peer(second.kind)}"
                return f"({term.sql}, {second.sql}) {operator} ({peers})"
            case _:
                peer = self._peer(term.kind)
                if term.kind == Kind.DECIMAL and peer.startswith("-0."):
                    peer = f"COALESCE({peer})"  # MySQL would lose the sign of the bare literal.
                return f"{term.sql} {operator} {peer}"

    def _peers(self, kind: Kind, count: int) -> list[str]:
        if kind == Kind.TIME:
            return [self.literal(kind).removeprefix("TIME ") for _ in range(count)]
        return [self._peer(kind) for _ in range(count)]

    def _peer(self, kind: Kind) -> str:
        """Something to compare a value of `kind` with, in the forms that applications send."""
        dice = self.dice
        if dice.chance(0.03):
            return "NULL"
        if kind in NUMBERS and dice.chance(0.25):
            return self.of(dice.choice([Kind.INT, Kind.DECIMAL, Kind.REAL]), 0)
        if dice.chance(0.3):
            return self.of(kind, 0)
        literal = self.literal(kind)
        if kind in (Kind.DATE, Kind.DATETIME, Kind.TIME) and dice.chance(0.6):
            return literal.split(" ", 1)[1]
        return f"'{literal}'" if kind == Kind.INT and dice.chance(0.1) else literal
